from django.http import HttpRequest, JsonResponse
from django.urls import include, path, re_path
from django.views.decorators.csrf import csrf_exempt
from django.views.generic import RedirectView

from annotator.api import pages
from annotator.api.errors import error_body
from annotator.api.openapi import Document
from annotator.api.views import (
    agreement,
    choices,
    consensus,
    crowd,
    estimates,
    files,
    focus,
    frozen,
    jobs,
    labelling,
    language,
    llm,
    outside,
    posts,
    predictions,
    presets,
    projects,
    rounds,
    runs,
    stars,
    wordings,
)


@csrf_exempt
def no_route(request: HttpRequest) -> JsonResponse:
    """Also keeps a POST that lacks its last slash from being redirected and turned into a GET."""
    message = "There is no such route. All but a file's end with a slash."
    return JsonResponse(error_body(404, message), status=404)


of_project = [
    path("", projects.ProjectDetail.as_view(), name="project"),
    path("delete/", projects.DeleteProject.as_view(), name="delete_project"),
    path("language/", language.ProjectLanguage.as_view(), name="language"),
    path("models/", presets.ProjectModels.as_view(), name="models"),
    path("choices/", choices.ChoiceList.as_view(), name="choices"),
    path("choices/<int:id>/", choices.ChoiceDetail.as_view(), name="choice"),
    path("choices/<int:id>/remove/", choices.RemoveChoice.as_view(), name="remove_choice"),
    path("stance-gate/", choices.GateOfStance.as_view(), name="stance_gate"),
    path("codebook/", rounds.CodebookDetail.as_view(), name="codebook"),
    path("codebook/examples/", rounds.Examples.as_view(), name="examples"),
    path("recode/", rounds.Recode.as_view(), name="recode"),
    path("rounds/", rounds.RoundList.as_view(), name="rounds"),
    path("imports/", files.ImportList.as_view(), name="imports"),
    path("imports/<int:id>/", files.ImportDetail.as_view(), name="import"),
    path("imports/<int:id>/undo/", files.UndoImport.as_view(), name="undo_import"),
    path("exports/<slug:table>.<slug:extension>", files.Export.as_view(), name="export"),
    path("posts/", posts.PostList.as_view(), name="posts"),
    path("posts/<int:id>/", posts.PostDetail.as_view(), name="post"),
    path("next/", labelling.NextPost.as_view(), name="next"),
    path("posts/<int:id>/skip/", labelling.SkipPost.as_view(), name="skip"),
    path("posts/<int:id>/star/", stars.StarPost.as_view(), name="star"),
    path("stars/", stars.StarList.as_view(), name="stars"),
    path("starred.<slug:extension>", stars.ExportStarred.as_view(), name="starred"),
    path("annotations/", labelling.AnnotationList.as_view(), name="annotations"),
    path("adjudications/", labelling.Adjudications.as_view(), name="adjudications"),
    path("focus/", focus.ProjectFocus.as_view(), name="focus"),
    path("consensus/", consensus.ProjectConsensus.as_view(), name="consensus"),
    path("crowd/", crowd.CrowdDetail.as_view(), name="crowd"),
    path("crowd/link/", crowd.StudyLink.as_view(), name="study_link"),
    path("crowd/participants/", crowd.ParticipantList.as_view(), name="participants"),
    path("crowd/participants/<int:id>/", crowd.ParticipantDetail.as_view(), name="participant"),
    path("crowd/checks/", crowd.CheckList.as_view(), name="checks"),
    path("crowd/checks/adjudicated/", crowd.AdjudicatedChecks.as_view(), name="add_check"),
    path("crowd/checks/<int:id>/confirm/", crowd.ConfirmCheck.as_view(), name="confirm_check"),
    path("crowd/checks/<int:id>/remove/", crowd.RemoveCheck.as_view(), name="remove_check"),
    path("drift/", agreement.DriftNotices.as_view(), name="drift"),
    path("agreement/", agreement.AgreementFigures.as_view(), name="agreement"),
    path("next-study/", projects.ProjectLike.as_view(), name="next_study"),
    path("runs/", runs.RunList.as_view(), name="runs"),
    path("runs/cancel/", runs.CancelRun.as_view(), name="cancel_run"),
    path("runs/<int:id>/", runs.RunDetail.as_view(), name="run"),
    path("runs/<int:id>/restore/", runs.RestoreRun.as_view(), name="restore_run"),
    path("waves/", runs.WaveScores.as_view(), name="waves"),
    path("rules/", runs.LiveRules.as_view(), name="rules"),
    path("shares/", estimates.CorpusShares.as_view(), name="shares"),
    path("shares/groups/", estimates.SharesByGroup.as_view(), name="group_shares"),
    path("compare/", estimates.Compare.as_view(), name="compare"),
    path("compare/pairs/", estimates.ComparePairs.as_view(), name="compare_pairs"),
    path("dividing-topics/", estimates.DividingTopics.as_view(), name="dividing_topics"),
    path("regress/", estimates.Regress.as_view(), name="regress"),
    path("effect/", estimates.AnswerEffect.as_view(), name="effect"),
    path("trend/", estimates.TrendLine.as_view(), name="trend"),
    path("plan/", estimates.LabellingPlan.as_view(), name="plan"),
    path("oversample/", estimates.Oversample.as_view(), name="oversample"),
    path("frozen/", frozen.FrozenList.as_view(), name="frozen"),
    path("frozen/<int:frozen_id>/<str:file>", frozen.FrozenFile.as_view(), name="frozen_file"),
    path("replication.zip", estimates.Replication.as_view(), name="replication"),
    path("predictions/", predictions.PredictionList.as_view(), name="predictions"),
    path("outside-models/", outside.OutsideModels.as_view(), name="outside"),
    path(
        "outside-models/<int:id>/remove/",
        outside.RemoveOutsideModel.as_view(),
        name="remove_outside",
    ),
    path("language-model/", llm.LanguageModel.as_view(), name="llm"),
    path("language-model/preview/", llm.PreviewLanguageModel.as_view(), name="preview_llm"),
    path("language-model/stop/", llm.StopLanguageModel.as_view(), name="stop_llm"),
    path("wordings/", wordings.TryWording.as_view(), name="try_wording"),
    path("wordings/<int:id>/", wordings.TriedWording.as_view(), name="tried_wording"),
    path("predict/", predictions.Predict.as_view(), name="predict"),
    path("predict/<int:id>/", predictions.Predicted.as_view(), name="predicted"),
    path("jobs/", jobs.JobList.as_view(), name="jobs"),
    path("jobs/<int:id>/", jobs.JobDetail.as_view(), name="job"),
]

app_name = "api"
urlpatterns = [
    path("account/tokens/", pages.tokens, name="tokens"),
    path("account/tokens/<int:token_id>/revoke/", pages.revoke, name="revoke"),
    path("api/", RedirectView.as_view(pattern_name="api:reference")),
    path("api/v1/", pages.reference, name="reference"),
    path("api/v1/openapi.json", Document.as_view(), name="document"),
    path("api/v1/projects/", projects.ProjectList.as_view(), name="projects"),
    path("api/v1/projects/<slug:slug>/", include(of_project)),
    re_path(r"^api/v1/[\s\S]", no_route),
]
