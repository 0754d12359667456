from django.urls import path

from annotator.training.views import encoding, models, posts, results, runs, texts

app_name = "training"
urlpatterns = [
    path("scores/", runs.scores, name="scores"),
    path("scores/retrain/", runs.retrain, name="retrain"),
    path("scores/cancel/", runs.cancel, name="cancel"),
    path("scores/runs/", runs.history, name="runs"),
    path("scores/runs/<int:run_id>/", runs.one_run, name="run"),
    path("scores/runs/<int:run_id>/restore/", runs.restore, name="restore"),
    path("scores/models/", models.models, name="models"),
    path("scores/encoding/", encoding.panel, name="encoding"),
    path("scores/encoding/pause/", encoding.pause, name="pause_encoding"),
    path("scores/encoding/resume/", encoding.resume, name="resume_encoding"),
    path("scores/multilabel/", models.multilabel, name="multilabel"),
    path("scores/multilabel/analyse/", models.analyse, name="analyse"),
    path("scores/learning/", models.learning, name="learning"),
    path("scores/suggestions/", models.suggestions, name="suggestions"),
    path("scores/try/", texts.try_text, name="try_text"),
    path("scores/try/<int:job_id>/", texts.tried_text, name="tried_text"),
    path("results/", results.results, name="results"),
    path("results/topics/", results.topics, name="topic_results"),
    path("results/split/", results.split, name="split"),
    path("posts/", posts.browse, name="posts"),
    path("posts/doubts/", posts.doubts, name="doubts"),
    path("posts/<int:post_id>/", posts.show, name="post"),
    path("posts/<int:post_id>/settle/", posts.settle_doubt, name="settle_doubt"),
]
