from django.urls import include, path

PROJECT = "projects/<slug:slug>/"
# Route names are public, so these two namespaces each span several packages.
TRAINING, EXCHANGE = "training", "exchange"
TRAINING_ROUTES = [
    path("", include("annotator.encoding.urls")),
    path("", include("annotator.scores.urls")),
    path("", include("annotator.results.urls")),
]
EXCHANGE_ROUTES = [
    path("", include("annotator.imports.urls")),
    path(PROJECT, include("annotator.exports.urls")),
    path(PROJECT, include("annotator.archive.urls")),
    path(PROJECT, include("annotator.report.urls")),
]

handler500 = "annotator.pages.errors.server_error"
urlpatterns = [
    # First, since most requests are for these.
    path(PROJECT, include("annotator.labelling.urls")),
    path("", include("annotator.projects.urls")),
    path("", include((EXCHANGE_ROUTES, EXCHANGE))),
    path("", include("annotator.server.urls")),
    path("", include("annotator.api.urls")),
    path("", include("annotator.crowd.urls")),
    path(PROJECT, include("annotator.jobs.urls")),
    path(PROJECT, include("annotator.agreement.urls")),
    path(PROJECT, include((TRAINING_ROUTES, TRAINING))),
    path(PROJECT, include("annotator.llm.urls")),
    path(PROJECT, include("annotator.study.urls")),
]
