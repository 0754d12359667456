from django.urls import include, path

PROJECT = "projects/<slug:slug>/"

handler500 = "annotator.pages.errors.server_error"
urlpatterns = [
    path("", include("annotator.projects.urls")),
    path("", include("annotator.exchange.urls")),
    path("", include("annotator.server.urls")),
    path("", include("annotator.api.urls")),
    path(PROJECT, include("annotator.jobs.urls")),
    path(PROJECT, include("annotator.labelling.urls")),
    path(PROJECT, include("annotator.agreement.urls")),
    path(PROJECT, include("annotator.training.urls")),
    path(PROJECT, include("annotator.study.urls")),
]
