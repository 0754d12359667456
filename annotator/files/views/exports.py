from django.http import HttpRequest, StreamingHttpResponse
from django.views.decorators.http import require_GET

from annotator.core.requests import read_query
from annotator.files.exports.exporting import ExportRequest, export
from annotator.projects.access import requires
from annotator.projects.models import Annotator, Role


@requires(Role.ADMIN)
@require_GET
def export_table(request: HttpRequest, member: Annotator) -> StreamingHttpResponse:
    return export(member.project, **vars(read_query(ExportRequest, request.GET))).response()
