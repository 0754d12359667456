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
    (ANNOTATOR, READ): """
        setup:overview setup:preparing setup:notes labelling:label api:project
        files:starred files:export_starred api:stars api:starred
    """,
    (ANNOTATOR, WRITE): """
        labelling:next labelling:save labelling:skip labelling:flag
        labelling:check_topic labelling:chain labelling:earlier
        labelling:reopen labelling:revisit api:next api:skip
        labelling:star labelling:set_star api:star
    """,
    (ANNOTATOR, BOTH): "api:annotations",
    (REVIEWER, READ): """
        agreement:dashboard agreement:questions agreement:pairs agreement:annotators
        agreement:over_time agreement:drift api:drift
        agreement:disputes agreement:next_dispute jobs:status results:posts results:post
        setup:rounds setup:round api:rounds
        results:doubts api:agreement api:jobs api:job api:posts api:post api:predictions
    """,
    (REVIEWER, WRITE): """
        agreement:one_more setup:reply results:settle_doubt api:adjudications setup:settle_case
    """,
    (REVIEWER, BOTH): "agreement:adjudicate",
    (ADMIN, READ): """
        crowd:participants crowd:payments api:participants
        setup:team setup:log setup:topics setup:hidden_topics setup:topic setup:topic_changes
        learning:scores learning:runs learning:run learning:models learning:multilabel
        learning:learning learning:suggestions learning:tried_text results:results
        setup:versions setup:scheme_file setup:explore learning:tried_wording api:tried_wording
        learning:waves api:waves learning:score_details setup:answer
        results:topic_results results:split learning:encoding learning:outside
        files:export files:archive files:faults results:report
        api:import api:export api:run api:rules api:shares api:predicted
        results:two_way results:effect results:frozen_summary results:frozen_file api:frozen_file
        results:compare results:regression results:dividing_topics results:plan
        results:plan_summary results:exhibit results:paper results:replication
        api:group_shares api:compare api:compare_pairs api:dividing_topics api:regress
        api:effect api:trend
        api:plan api:replication
    """,
    (ADMIN, WRITE): """
        crowd:link crowd:decide crowd:add_check crowd:confirm_check crowd:remove_check
        api:study_link api:participant api:add_check api:confirm_check api:remove_check
        agreement:exclusion setup:prepare setup:curate setup:undo setup:invite
        setup:withdraw_invite setup:invite_annotator setup:role setup:remove setup:reset_link
        setup:min_posts setup:language setup:question
        setup:example setup:recode api:examples api:recode api:rounds
        api:next_study api:choice api:remove_choice api:stance_gate
        learning:retrain learning:cancel learning:restore learning:analyse
        learning:remove_outside learning:stop_language_model
        api:remove_outside api:preview_llm api:stop_llm
        learning:read_every_post setup:default_models
        learning:pause_encoding learning:resume_encoding results:oversample api:oversample
        results:ask_again results:add_analysis results:remove_analysis
        files:start api:try_wording
        files:stop files:discard api:projects api:cancel_run api:restore_run api:predict
    """,
    (ADMIN, BOTH): """
        crowd:settings crowd:checks api:crowd api:checks
        projects:new setup:settings setup:questions setup:guidelines setup:delete api:consensus
        setup:next_study
        setup:new_round setup:new_pilot api:codebook setup:first_codebook learning:try_wording
        api:focus results:frozen api:frozen
        setup:new_choice setup:choice setup:context api:choices
        setup:topic_suggestions learning:try_text files:restore files:files files:import
        files:import_predictions learning:ask_language_model api:outside api:llm
        files:undo_import api:undo_import api:delete_project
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
