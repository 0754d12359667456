from django.urls import path

from annotator.results.report import views as report
from annotator.results.views import effects, planning, posts, results

app_name = "results"
urlpatterns = [
    path("results/", results.results, name="results"),
    path("results/topics/", results.topics, name="topic_results"),
    path("results/split/", results.split, name="split"),
    path("results/two-way/", results.two_way, name="two_way"),
    path("results/effect/", effects.effect, name="effect"),
    path("results/compare/", effects.compare, name="compare"),
    path("results/regression/", effects.regression, name="regression"),
    path("results/topics/dividing/", effects.dividing_topics, name="dividing_topics"),
    path("results/plan/", planning.show, name="plan"),
    path("results/plan/summary/", planning.summary, name="plan_summary"),
    path("results/plan/oversample/", planning.oversample, name="oversample"),
    path("results/ask-again/", planning.ask_again, name="ask_again"),
    path("posts/", posts.browse, name="posts"),
    path("posts/doubts/", posts.doubts, name="doubts"),
    path("posts/<int:post_id>/", posts.show, name="post"),
    path("posts/<int:post_id>/settle/", posts.settle_doubt, name="settle_doubt"),
    path("files/report/", report.download_report, name="report"),
    path("results/download/", report.download_exhibit, name="exhibit"),
    path("results/paper/analyses/", report.add_analysis, name="add_analysis"),
    path(
        "results/paper/analyses/<int:analysis_id>/remove/",
        report.remove_analysis,
        name="remove_analysis",
    ),
    path("results/frozen/", report.frozen, name="frozen"),
    path("results/frozen/summary/", report.frozen_summary, name="frozen_summary"),
    path("results/frozen/<int:frozen_id>/<str:file>", report.download_frozen, name="frozen_file"),
    path("results/paper/", report.paper, name="paper"),
    path("results/paper/replication/", report.download_replication, name="replication"),
]
