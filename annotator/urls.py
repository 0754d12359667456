from django.urls import include, path

PROJECT = "projects/<slug:slug>/"

handler500 = "annotator.core.pages.errors.server_error"
urlpatterns = [
    # First, since most requests are for these.
    path(PROJECT, include("annotator.labelling.urls")),
    path("", include("annotator.projects.urls")),
    path("", include("annotator.files.urls")),
    path("", include("annotator.server.urls")),
    path("", include("annotator.api.urls")),
    path("", include("annotator.crowd.urls")),
    path(PROJECT, include("annotator.core.jobs.urls")),
    path(PROJECT, include("annotator.agreement.urls")),
    path(PROJECT, include("annotator.learning.urls")),
    path(PROJECT, include("annotator.results.urls")),
    path(PROJECT, include("annotator.setup.urls")),
]
