from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.http import HttpRequest

from annotator.labelling.queue import locked_queue
from annotator.projects.models import Project


@contextmanager
def editing(request: HttpRequest, project: Project) -> Iterator[Any]:
    """Gives what was posted, or None. Nobody else saves between a form's merge and its saving."""
    if request.method != "POST":
        yield None
        return
    with locked_queue(project):
        project.refresh_from_db()
        yield request.POST
