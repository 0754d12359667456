from django.http import HttpRequest, StreamingHttpResponse
from django.views.decorators.http import require_GET

from annotator.files.exports.exporting import export
from annotator.files.exports.forms import ExportForm
from annotator.projects.access import requires
from annotator.projects.forms import cleaned
from annotator.projects.models import Annotator, Role


@requires(Role.ADMIN)
@require_GET
def export_table(request: HttpRequest, member: Annotator) -> StreamingHttpResponse:
    return export(member.project, **cleaned(ExportForm(request.GET))).response()
