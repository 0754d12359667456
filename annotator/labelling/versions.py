"""The versions of a project's codebook. Edits share one until a post is handed out under it."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.utils import timezone

from annotator.labelling.models import Recoding
from annotator.projects.models import CodebookVersion, Project
from annotator.projects.questions import load_codebook
from ml.codebook import Codebook
from ml.revisions import Difference, differences

# How a line of the guidelines quotes a post of the corpus.
QUOTATION = "> {text} (post {key})"
_QUOTED = re.compile(r"^> .* \(post .+\)[ \t]*$", re.MULTILINE)


@dataclass(frozen=True)
class Version:
    number: int
    created_at: datetime
    differences: list[Difference]  # from the one before
    recodings: list[Recoding]


def keep_version(project: Project) -> None:
    """Store the codebook as it stands, if it differs from the last that was. Lock the queue."""
    content: dict[str, Any] = {
        "scheme": load_codebook(project).to_json(),
        "guidelines": project.guidelines,
    }
    last = project.versions.filter(number=project.version).first()
    if last is None:
        project.versions.create(number=project.version, created_at=project.created_at, **content)
    elif (last.scheme, last.guidelines) != tuple(content.values()):
        used = (
            rows.filter(version=last.number) for rows in (project.annotations, project.assignments)
        )
        if any(rows.exists() for rows in used):
            project.version += 1
            project.save(update_fields=["version"])
        content["created_at"] = timezone.now()
        project.versions.update_or_create(number=project.version, defaults=content)


def list_versions(project: Project, *, with_posts: bool = True) -> list[Version]:
    """Oldest first. Without `with_posts`, the guidelines' examples do not quote the corpus."""
    rows = list(project.versions.order_by("number")) or [
        CodebookVersion(number=1, created_at=project.created_at)
    ]
    recodings = list(project.recodings.select_related("question").order_by("id"))

    def compare(*pair: CodebookVersion) -> list[Difference]:
        old, new = (it.guidelines if with_posts else without_posts(it.guidelines) for it in pair)
        before, after = (Codebook.from_json(it.scheme) for it in pair)
        return differences(before, after, (old, new))

    return [
        Version(
            row.number,
            row.created_at,
            compare(rows[place - 1], row) if place else [],
            [it for it in recodings if it.version == row.number],
        )
        for place, row in enumerate(rows)
    ]


def without_posts(guidelines: str) -> str:
    """For a file that may go where the corpus may not."""
    return _QUOTED.sub("> (A post of the corpus, which is not quoted here.)", guidelines)
