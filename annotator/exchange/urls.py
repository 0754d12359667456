from django.urls import path

from annotator.exchange.report.views import download_report
from annotator.exchange.views import files, imports

FILES = "projects/<slug:slug>/files/"
IMPORT = f"{FILES}imports/<int:import_id>/"

app_name = "exchange"
urlpatterns = [
    path("projects/restore/", files.restore, name="restore"),
    path(FILES, files.files, name="files"),
    path(f"{FILES}export/", files.export_table, name="export"),
    path(f"{FILES}archive/", files.download_archive, name="archive"),
    path(f"{FILES}report/", download_report, name="report"),
    path(IMPORT, imports.show, name="import"),
    path(f"{IMPORT}faults/", imports.faults, name="faults"),
    path(f"{IMPORT}stop/", imports.stop, name="stop"),
    path(f"{IMPORT}discard/", imports.discard, name="discard"),
]
