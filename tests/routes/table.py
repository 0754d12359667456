"""Every route, with the least role that each of its methods needs."""

from django.urls import URLResolver, get_resolver

# Each may do all that the ones before it may. An outsider has an account and no project.
CAST = ANYONE, OUTSIDER, ANNOTATOR, REVIEWER, ADMIN = (
    "signed out",
    "outsider",
    "annotator",
    "reviewer",
    "admin",
)
# Outside that order: no other role has their routes, and elsewhere they count as signed out.
PARTICIPANT = "participant"
READ, WRITE, BOTH = ("GET",), ("POST",), ("GET", "POST")

GROUPS = {
    (ANYONE, READ): "server:health api:reference api:document",
    (ANYONE, WRITE): "projects:sign_out",
    (ANYONE, BOTH): "projects:sign_in projects:invite projects:reset api/ crowd:join",
    (PARTICIPANT, WRITE): "crowd:next crowd:save crowd:chain",
    (PARTICIPANT, BOTH): "crowd:path",
    (OUTSIDER, READ): "projects:list api:projects",
    (OUTSIDER, WRITE): "api:revoke",
    (OUTSIDER, BOTH): "projects:account api:tokens",
    (ANNOTATOR, READ): "study:overview study:preparing study:notes labelling:label api:project",
    (ANNOTATOR, WRITE): """
        labelling:next labelling:save labelling:skip labelling:flag
        labelling:check_topic labelling:chain labelling:earlier
        labelling:reopen labelling:revisit api:next api:skip
    """,
    (ANNOTATOR, BOTH): "api:annotations",
    (REVIEWER, READ): """
        agreement:dashboard agreement:questions agreement:pairs agreement:annotators
        agreement:disputes agreement:next_dispute jobs:status training:posts training:post
        training:doubts api:agreement api:jobs api:job api:posts api:post api:predictions
    """,
    (REVIEWER, WRITE): "agreement:one_more study:reply training:settle_doubt api:adjudications",
    (REVIEWER, BOTH): "agreement:adjudicate",
    (ADMIN, READ): """
        crowd:participants crowd:payments api:participants
        study:team study:log study:topics study:hidden_topics study:topic study:topic_changes
        training:scores training:runs training:run training:models training:multilabel
        training:learning training:suggestions training:tried_text training:results
        training:score_details study:answer
        training:topic_results training:split training:encoding training:outside
        exchange:export exchange:archive exchange:faults exchange:report
        api:import api:export api:run api:rules api:shares api:predicted
        training:compare training:regression training:dividing_topics training:plan
        training:plan_summary exchange:exhibit exchange:paper exchange:replication
        api:group_shares api:compare api:compare_pairs api:dividing_topics api:regress api:trend
        api:plan api:replication
    """,
    (ADMIN, WRITE): """
        crowd:link crowd:decide crowd:add_check crowd:remove_check
        api:study_link api:participant api:add_check api:remove_check
        agreement:exclusion study:prepare study:curate study:undo study:invite
        study:withdraw_invite study:invite_annotator study:role study:remove study:reset_link
        study:min_posts study:language study:question
        api:choice api:remove_choice api:stance_gate
        training:retrain training:cancel training:restore training:analyse
        training:remove_outside llm:stop api:remove_outside api:preview_llm api:stop_llm
        training:pause_encoding training:resume_encoding training:oversample api:oversample
        exchange:stop exchange:discard api:projects api:cancel_run api:restore_run api:predict
    """,
    (ADMIN, BOTH): """
        crowd:settings crowd:checks api:crowd api:checks
        projects:new study:settings study:questions study:guidelines study:delete api:consensus
        study:new_choice study:choice study:context api:choices
        study:topic_suggestions training:try_text exchange:restore exchange:files exchange:import
        exchange:import_predictions llm:ask api:outside api:llm
        exchange:undo_import api:undo_import
        api:imports api:language api:models api:runs
    """,
}
TABLE = {
    (name, method): role
    for (role, methods), names in GROUPS.items()
    for name in names.split()
    for method in methods
}
# Answers "not found" to whatever no other route of the API takes.
CATCH_ALL = r"^api/v1/[\s\S]"


def walk(patterns=None, namespace="", path=""):
    """Each route of the URLconf with its pattern. One with no name goes by its pattern."""
    for each in get_resolver().url_patterns if patterns is None else patterns:
        whole = f"{path}{each.pattern}"
        if isinstance(each, URLResolver):
            yield from walk(each.url_patterns, each.namespace or namespace, whole)
        elif whole != CATCH_ALL:
            yield f"{namespace}:{each.name}" if each.name else whole, whole


ROUTES = dict(walk())
