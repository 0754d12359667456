from django.urls import path

from annotator.setup.views import choices, context, notes, overview, scheme, settings, team, topics

app_name = "setup"
urlpatterns = [
    path("", overview.overview, name="overview"),
    path("answer/", overview.answer, name="answer"),
    path("preparing/", overview.preparing, name="preparing"),
    path("prepare/", overview.prepare, name="prepare"),
    path("notes/", notes.notes, name="notes"),
    path("notes/<int:flag_id>/reply/", notes.reply, name="reply"),
    path("topics/", topics.topics, name="topics"),
    path("topics/hidden/", topics.topics, {"hidden": True}, name="hidden_topics"),
    path("topics/topic/", topics.topic, name="topic"),
    path("topics/suggestions/", topics.suggestions, name="topic_suggestions"),
    path("topics/curate/", topics.curate, name="curate"),
    path("topics/changes/", topics.changes, name="topic_changes"),
    path("topics/changes/<int:action_id>/undo/", topics.undo, name="undo"),
    path("team/", team.team, name="team"),
    path("team/invites/", team.invite, name="invite"),
    path("team/invites/<int:invite_id>/withdraw/", team.withdraw, name="withdraw_invite"),
    path("team/<int:annotator_id>/invite/", team.invite, name="invite_annotator"),
    path("team/<int:annotator_id>/role/", team.role, name="role"),
    path("team/<int:annotator_id>/remove/", team.remove, name="remove"),
    path("team/<int:annotator_id>/reset/", team.reset, name="reset_link"),
    path("settings/", settings.settings, name="settings"),
    path("settings/min-posts/", settings.min_posts, name="min_posts"),
    path("settings/language/", settings.language, name="language"),
    path("settings/default-models/", settings.default_models, name="default_models"),
    path("settings/questions/", scheme.questions, name="questions"),
    path("settings/questions/<int:question_id>/", scheme.question, name="question"),
    path("settings/choices/new/", choices.choice, name="new_choice"),
    path("settings/choices/<int:choice_id>/", choices.choice, name="choice"),
    path("settings/context/", context.shown_columns, name="context"),
    path("settings/guidelines/", settings.guidelines, name="guidelines"),
    path("settings/log/", settings.log, name="log"),
    path("settings/delete/", settings.delete, name="delete"),
]
