from django.http import HttpRequest, StreamingHttpResponse
from django.views.decorators.http import require_GET

from annotator.files.archive.writing import archive
from annotator.projects.access import requires
from annotator.projects.models import Annotator, Role


@requires(Role.ADMIN)
@require_GET
def download_archive(request: HttpRequest, member: Annotator) -> StreamingHttpResponse:
    return archive(member.project).response()
