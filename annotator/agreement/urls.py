from django.urls import path

from annotator.agreement.views import annotators, dashboard, disputes, over_time

app_name = "agreement"
urlpatterns = [
    path("agreement/", dashboard.dashboard, name="dashboard"),
    path("agreement/questions/", dashboard.questions, name="questions"),
    path("agreement/pairs/", dashboard.pairs, name="pairs"),
    path("agreement/over-time/", over_time.over_time, name="over_time"),
    path("agreement/annotators/", annotators.annotators, name="annotators"),
    path(
        "agreement/annotators/<int:annotator_id>/exclusion/", annotators.exclusion, name="exclusion"
    ),
    path("agreement/drift/", over_time.notices, name="drift"),
    path("disputes/", disputes.disputes, name="disputes"),
    path("disputes/next/", disputes.next_dispute, name="next_dispute"),
    path("disputes/<int:post_id>/", disputes.adjudicate, name="adjudicate"),
    path("disputes/<int:post_id>/one-more/", disputes.one_more, name="one_more"),
]
