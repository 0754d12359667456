from django.urls import path

from annotator.learning.views import llm, models, outside, reading, runs, texts, waves, wordings

app_name = "learning"
urlpatterns = [
    path("scores/", runs.scores, name="scores"),
    path("scores/details/", runs.details, name="score_details"),
    path("scores/retrain/", runs.retrain, name="retrain"),
    path("scores/cancel/", runs.cancel, name="cancel"),
    path("scores/runs/", runs.history, name="runs"),
    path("scores/runs/<int:run_id>/", runs.one_run, name="run"),
    path("scores/runs/<int:run_id>/restore/", runs.restore, name="restore"),
    path("scores/waves/", waves.waves, name="waves"),
    path("scores/models/", models.models, name="models"),
    path("scores/multilabel/", models.multilabel, name="multilabel"),
    path("scores/multilabel/analyse/", models.analyse, name="analyse"),
    path("scores/learning/", models.learning, name="learning"),
    path("scores/suggestions/", models.suggestions, name="suggestions"),
    path("scores/outside/", outside.outside, name="outside"),
    path("scores/outside/<int:outside_id>/remove/", outside.remove, name="remove_outside"),
    path("scores/try/", texts.try_text, name="try_text"),
    path("scores/try/<int:job_id>/", texts.tried_text, name="tried_text"),
    path("wording/", wordings.try_wording, name="try_wording"),
    path("wording/<int:wording_id>/", wordings.tried_wording, name="tried_wording"),
    path("scores/encoding/", reading.panel, name="encoding"),
    path("scores/encoding/pause/", reading.pause, name="pause_encoding"),
    path("scores/encoding/resume/", reading.resume, name="resume_encoding"),
    path("scores/encoding/every-post/", reading.every_post, name="read_every_post"),
    path("scores/outside/language-model/", llm.ask, name="ask_language_model"),
    path("scores/outside/language-model/stop/", llm.stop, name="stop_language_model"),
]
