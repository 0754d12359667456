"""Import another model's answers from a file, whole or not at all."""

from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from tempfile import NamedTemporaryFile
from typing import IO

from pydantic import Field

from annotator.core.pages.wording import counted
from annotator.core.requests import StrictRequest, Text
from annotator.corpus.models import Post
from annotator.files import limits
from annotator.files.imports.mapping import FileMapping
from annotator.files.imports.matching.columns import is_answer
from annotator.files.imports.matching.entries import Entries
from annotator.files.imports.matching.predictions import prediction_entries, with_probabilities
from annotator.files.imports.reading.files import open_table
from annotator.files.imports.reading.records import as_cell
from annotator.files.imports.uploads import pieces_of
from annotator.learning.outside.models import OutsideModel
from annotator.learning.outside.storing import check_name, store_predictions
from annotator.projects.models import Annotator, Project
from annotator.projects.questions import ensure_topics, load_codebook, load_questions
from ml.questions import name_of, traits_of
from ml.refusal import Refusal

UNKNOWN_POST = "no post of this project has the id"

# For each question's key and each post's id: the value and its probability.
Answers = dict[str, dict[int, tuple[str, float | None]]]


class PredictionOptions(StrictRequest):
    name: Text = Field(description="Of the model. Earlier predictions of it are replaced.")
    skip_unknown: bool = Field(
        default=False, description="Leave out the rows of posts that the project lacks."
    )


def import_predictions(
    project: Project,
    name: str,
    path: Path,
    mapping: FileMapping,
    *,
    file_name: str = "",
    skip_unknown: bool = False,
    actor: Annotator | None = None,
) -> str:
    """Replace any predictions of this name, and say what was done.

    With `skip_unknown`, a row for a post that the project lacks is left out, and is no fault.
    """
    name, file_name = check_name(project, name), file_name or path.name
    posts = dict(Post.objects.visible(project).values_list("key", "id"))
    if not posts:
        raise Refusal("The project has no posts yet. Import the posts first.")
    with open_table(path, file_name, mapping.options()) as table:
        entries = prediction_entries(table, load_codebook(project), mapping)
        answers, skipped = _read(entries, posts, skip_unknown)
    if not answers:
        raise Refusal("The file has no answer for any post of this project. Nothing was imported.")
    phrases = {key: name_of(key) for key in answers if traits_of(key).is_per_post}
    topics = ensure_topics(project, set(phrases.values()))
    ids = {it.key: it.pk for it in load_questions(project).values()}
    ids |= {key: topics[phrase].root.pk for key, phrase in phrases.items()}
    rows = {(post, ids[key]): it for key, own in answers.items() for post, it in own.items()}
    model = OutsideModel(project=project, name=name, origin=f"the file {as_cell(file_name)}")
    lines = [store_predictions(model, ((*at, *it) for at, it in rows.items()), actor)]
    lines += [f"Left out {counted(skipped, 'row')} for unknown posts."] if skipped else []
    lines += [
        f"Read “{column}” as {use}."
        for column, use in entries.columns.items()
        if is_answer(use) and column != use
    ][:20]
    return "\n".join([*lines, *table.notes])


def import_uploaded_predictions(
    admin: Annotator,
    name: str,
    file: IO[bytes],
    file_name: str,
    mapping: FileMapping,
    skip_unknown: bool,
) -> str:
    limits.check_size(file.seek(0, 2))
    with NamedTemporaryFile(prefix="stanceloop-upload-") as copy:
        copy.writelines(pieces_of(file))
        copy.flush()
        return import_predictions(
            *(admin.project, name, Path(copy.name), mapping),
            file_name=PureWindowsPath(file_name).name,
            skip_unknown=skip_unknown,
            actor=admin,
        )


def _read(entries: Entries, posts: Mapping[str, int], skip_unknown: bool) -> tuple[Answers, int]:
    """Where rows give several values with their probabilities, the likeliest is the answer."""
    answers: Answers = {}
    skipped = 0
    for entry in (it for it in entries if it.answers):
        if (post := posts.get(entry.id)) is None:
            skipped += 1
            if not skip_unknown:
                entries.faults.add(entry.row, "", f"{UNKNOWN_POST} “{entry.id[:80]}”")
            continue
        try:
            for key, value, chance in with_probabilities(entry):
                earlier, before = answers.setdefault(key, {}).setdefault(post, (value, chance))
                if chance is not None and before is not None:
                    answers[key][post] = (value, chance) if chance > before else (earlier, before)
                elif earlier != value:
                    raise Refusal(f"{key} is “{value}”, and an earlier row says “{earlier}”")
        except Refusal as fault:
            entries.faults.add(entry.row, "", str(fault))
    entries.faults.check()
    return answers, skipped
