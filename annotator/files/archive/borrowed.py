"""The copy of another project's model, from an archive that may come from anyone."""

from collections.abc import Mapping
from typing import Any

from annotator.files.archive import format
from annotator.files.archive.reading import Archive, damaged
from annotator.learning.context import model_settings
from annotator.learning.outside.models import BorrowedModel
from annotator.projects.models import Project
from ml.codebook import Codebook
from ml.models.base import ModelState
from ml.models.registry import MODELS
from ml.readers import REVISIONS


def read_borrowed_model(
    archive: Archive, project: Project, questions: Mapping[int, int], posts: Mapping[int, int]
) -> BorrowedModel | None:
    """Not yet saved. `questions` and `posts` map the old ids to the new."""
    if not (rows := list(archive.rows(format.BORROWED_MODEL))):
        return None
    row = rows[0]
    try:
        Codebook.from_json(row["scheme_json"])
        row["content"] = archive.package.read(format.BORROWED_CONTENT)
        for _, name, _ in ModelState.from_bytes(row["content"]).data["models"]:
            MODELS[name]  # a later release may have models that this one lacks
    except (KeyError, TypeError, ValueError, OSError, EOFError):
        raise damaged("the earlier study's model cannot be read") from None
    # An archive must not make this server open a file of its choice, or download one.
    known = {key: it for key, it in row["settings"].items() if _is_built_in(it)}
    row["settings"] = model_settings(project) | known
    row["question_ids"] = {
        k: questions[it] for k, it in row["question_ids"].items() if it in questions
    }
    row["last_post"] = max(
        (new for old, new in posts.items() if old <= row["last_post"]), default=0
    )
    return BorrowedModel(project=project, **row)


def _is_built_in(name: Any) -> bool:
    return isinstance(name, str) and name.partition("#")[0] in REVISIONS
