"""A project that starts from a file of posts, and gets its title and language in the preview."""

import re
from pathlib import PureWindowsPath
from typing import IO, Any

from django import forms
from django.contrib.auth.models import User
from django.db import transaction
from django.utils.text import capfirst

from annotator.corpus.languages import CHOOSE_LANGUAGE, is_language_open
from annotator.corpus.models import Import, Post
from annotator.files import limits
from annotator.files.imports.mapping import POSTS
from annotator.files.imports.uploads import receive
from annotator.projects.creating import create_without_codebook
from annotator.projects.forms import Line
from annotator.projects.log import log_action
from annotator.projects.models import Annotator, Project
from annotator.setup.configuration import change_settings
from ml.scheme_file import NAME_LENGTH
from ml.text.languages import language_name, language_names


class NamingForm(forms.Form):
    title = Line(label="Project’s title", required=False, max_length=NAME_LENGTH)

    def __init__(self, project: Project, data: Any = None) -> None:
        super().__init__(data, initial={"title": project.title})
        is_open = is_language_open(project)
        self.fields["language"] = forms.ChoiceField(
            label="Language of the posts",
            required=False,
            choices=[*[("", "Recognise it")] * is_open, *language_names().items()],
            initial="" if is_open else project.language,
        )


def start_from_posts(name: str, file: IO[bytes], owner: User) -> Import:
    limits.check_size(file.seek(0, 2))
    stem = re.sub(r"(\.\w{1,8}){1,2}$", "", PureWindowsPath(name).name)
    title = capfirst(" ".join(re.sub(r"[_\-\x00-\x1f]", " ", stem).split())) or "New project"
    project = create_without_codebook(title[:NAME_LENGTH], owner)
    return receive(project, POSTS, name, file)


def is_starting(project: Project) -> bool:
    return not project.has_codebook and not Post.objects.visible(project).exists()


@transaction.atomic
def name_project(admin: Annotator, title: str, language: str) -> None:
    """What is left empty stays as it is."""
    project = admin.project
    if language and is_language_open(project):
        log_action(project, admin, CHOOSE_LANGUAGE, f"Said the posts are {language_name(language)}")
    change_settings(admin, title=title or project.title, language=language or project.language)
