from django.urls import path

from annotator.files.views import archive, exports, files, imports, predictions, starred

FILES = "projects/<slug:slug>/files/"
IMPORT = f"{FILES}imports/<int:import_id>/"

app_name = "files"
urlpatterns = [
    path("projects/restore/", files.restore, name="restore"),
    path("projects/new/posts/", files.start, name="start"),
    path(FILES, files.files, name="files"),
    path(f"{FILES}predictions/", predictions.upload, name="import_predictions"),
    path(IMPORT, imports.show, name="import"),
    path(f"{IMPORT}faults/", imports.faults, name="faults"),
    path(f"{IMPORT}stop/", imports.stop, name="stop"),
    path(f"{IMPORT}discard/", imports.discard, name="discard"),
    path(f"{IMPORT}undo/", imports.undo, name="undo_import"),
    path(f"{FILES}export/", exports.export_table, name="export"),
    path(f"{FILES}archive/", archive.download_archive, name="archive"),
    path("projects/<slug:slug>/starred/", starred.starred, name="starred"),
    path("projects/<slug:slug>/starred/export/", starred.export_starred, name="export_starred"),
]
