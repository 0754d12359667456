from django.urls import path

from annotator.training.views import runs

app_name = "training"
urlpatterns = [
    path("scores/", runs.scores, name="scores"),
    path("scores/retrain/", runs.retrain, name="retrain"),
    path("scores/cancel/", runs.cancel, name="cancel"),
    path("scores/runs/", runs.history, name="runs"),
    path("scores/runs/<int:run_id>/", runs.one_run, name="run"),
    path("scores/runs/<int:run_id>/restore/", runs.restore, name="restore"),
]
