from django.urls import include, path

from annotator.crowd.views import checks, joining, labelling, study

of_participant = [
    path("", joining.path, name="path"),
    path("next/", labelling.next_posts, name="next"),
    path("save/", labelling.save, name="save"),
    path("chain/", labelling.chain, name="chain"),
]
of_admin = [
    path("", study.participants, name="participants"),
    path("participants.csv", study.payments, name="payments"),
    path("participants/<int:participant_id>/", study.decide, name="decide"),
    path("link/", study.link, name="link"),
    path("settings/", study.settings, name="settings"),
    path("checks/", checks.checks, name="checks"),
    path("checks/add/", checks.add, name="add_check"),
    path("checks/<int:check_id>/confirm/", checks.confirm, name="confirm_check"),
    path("checks/<int:check_id>/remove/", checks.remove, name="remove_check"),
]

app_name = "crowd"
urlpatterns = [
    path("join/<slug:study_token>/", joining.join, name="join"),
    path("crowd/<slug:slug>/", include(of_participant)),
    path("projects/<slug:slug>/crowd/", include(of_admin)),
]
