"""Making a project's codebook that of a scheme, as an admin would on its pages."""

from annotator.labelling.models import Recoding
from annotator.projects.creating import project_fields
from annotator.projects.models import Annotator, Question
from annotator.projects.questions import common_questions
from annotator.setup.choices import edit_choice, set_stance_gate
from annotator.setup.codebook import (
    add_question,
    checked_at_the_end,
    delete_question,
    edit_question,
    set_retired,
)
from annotator.setup.configuration import SETTINGS, change_settings, set_guidelines
from annotator.setup.focus import Focus, focus_of, set_focus
from annotator.setup.revising import Meaning, revising
from ml.questions import STANCE, Description
from ml.scheme_file import SchemeFile

_FIELDS = {"aim": "selection", "models": "model_preset", "overlap_share": "overlap_setting"}
_ALWAYS = ("sides", "has_topics")


def apply_scheme(admin: Annotator, scheme: SchemeFile, meaning: Meaning) -> list[Recoding]:
    """A question goes by its name, and one that the scheme lacks is retired, or deleted if unused.

    Settings and guidelines that the scheme leaves out stay as they are.
    """
    project, codebook = admin.project, scheme.codebook()
    given = {*_ALWAYS, *(_FIELDS.get(key, key) for key in scheme.model_fields_set)}
    given |= {"top_topics", "min_posts"} if scheme.topics else set()
    settings = {k: it for k, it in project_fields(scheme).items() if k in given and k in SETTINGS}
    with revising(admin, meaning) as recodings, checked_at_the_end(project):
        project.refresh_from_db()
        change_settings(admin, **settings)
        for each in codebook.listed:
            _put(admin, each)
        for question in common_questions(project):
            if question.key not in codebook.keys:
                _remove(admin, question)
        if focus := {key: getattr(scheme, key) for key in given & Focus.model_fields.keys()}:
            set_focus(admin, focus_of(project).model_copy(update=focus))
        if "guidelines" in given:
            set_guidelines(admin, scheme.guidelines)
    return recodings


def _put(admin: Annotator, asked: Description) -> None:
    if asked.key == STANCE:
        set_stance_gate(admin, asked.gate)
        return
    question = admin.project.questions.filter(kind=asked.kind, name=asked.name).first()
    question = question or add_question(admin, asked.kind, asked.name, asked.text)
    if asked.traits.has_own_values:
        edit_choice(admin, question, asked, {}, {it: asked.scores.get(it) for it in asked.values})
    elif question.description != asked.text:
        edit_question(admin, question, asked.name, asked.text)
    set_retired(admin, question, False)


def _remove(admin: Annotator, question: Question) -> None:
    if question.answers.exists():
        set_retired(admin, question, True)
    else:
        delete_question(admin, question)
