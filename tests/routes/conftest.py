import re
from copy import deepcopy

import pytest
from django.db import transaction
from django.test import Client

from annotator.api.tokens import create_token
from annotator.crowd.admission import enter, read_visitor
from annotator.crowd.checks import CheckText, add_check_texts
from annotator.crowd.studies import configure_study, set_link
from annotator.crowd.views.joining import COOKIE
from annotator.labelling.flags import raise_flag
from annotator.labelling.rounds import RoundRequest, start_round
from annotator.learning.outside.models import OutsideModel
from annotator.learning.outside.storing import store_predictions
from annotator.learning.predictions.texts import request_texts
from annotator.learning.wordings import WordingRequest, request_wordings
from annotator.projects.invites import create_invite
from annotator.projects.resets import reset_path
from annotator.setup.choices import add_choice
from annotator.setup.curation import merge_topics
from ml.questions import Description
from tests.factories import (
    add_posts,
    debate_texts,
    label_next,
    make_member,
    make_project,
    question_for,
)
from tests.learning.studies import label, retrain
from tests.routes.table import PARTICIPANT, ROUTES


@pytest.fixture
def project(db):
    return make_project(tags={"anger": ""})


@pytest.fixture
def arguments(project, owner, reviewer, alice, bob):
    """A study with one of everything that an address can name, by the name of its argument."""
    posts = add_posts(project, debate_texts(16))
    label(project, posts[:14])
    label(project, posts[:2], "bo", shift=1)
    flag = raise_flag(alice, label_next(alice), "Is this irony?")
    for person in (owner, reviewer):
        project.assignments.create(post_id=flag.post_id, annotator=person)
    outside, stance = OutsideModel(project=project, name="gpt"), question_for(project, "stance")
    store_predictions(outside, [(post.pk, stance.pk, "for", None) for post in posts])
    retrain(project)
    job, run = request_texts(project, ["A bus."]), project.runs.get()
    *_, uid, reset_token, _ = reset_path(make_member(project, "forgetful").user).split("/")
    project.questions.create(kind="topic", name="coach", phrase="coach")
    configure_study(owner, consent="I agree.")
    study = set_link(owner, True)
    visitor = read_visitor(study, {study.id_parameter: "5f3a9c"}, cookie=PARTICIPANT)
    [check] = add_check_texts(owner, {"One": CheckText("check", "No cars!", {"stance": "for"})})
    return {
        "slug": project.slug,
        "study_token": study.token,
        "participant_id": enter(study, visitor, consents=True).annotator_id,
        "check_id": check.pk,
        "post_id": flag.post_id,
        "flag_id": flag.pk,
        "annotator_id": bob.pk,
        "question_id": project.questions.get(kind="tag").pk,
        "choice_id": add_choice(owner, Description("choice:tone", {"calm": "", "angry": ""})).pk,
        "action_id": merge_topics(owner, ["bus", "coach"]).pk,
        "token": create_invite(owner, "annotator").split("/")[-2],
        "invite_id": project.invites.get().pk,
        "import_id": project.imports.get().pk,
        "job_id": job.pk,
        "wording_id": request_wordings(project, WordingRequest()).pk,
        "run_id": run.pk,
        "token_id": 1,
        "number": start_round(project, owner, RoundRequest(name="main")).number,
        "outside_id": outside.pk,
        "model_id": outside.pk,
        "uidb64": uid,
        "reset_token": reset_token,
        "analysis_id": project.chosen_analyses.create(page="split", number=0).pk,
        "frozen_id": project.frozen_results.create(name="First", figures=[]).pk,
        "file": "report.html",
        "table": "labels",
        "extension": "csv",
    }


@pytest.fixture
def address_of(arguments):
    def fill(name, **changes):
        pattern, values = ROUTES[name], arguments | changes
        if name == "projects:reset":
            values["token"] = values["reset_token"]
        if found := re.search(r"(\w+?)s?/<int:id>", pattern):
            values["id"] = values[{"predict": "job"}.get(found[1], found[1]) + "_id"]
        return "/" + re.sub(r"<\w+:(\w+)>", lambda it: str(values[it[1]]), pattern)

    return fill


@pytest.fixture
def sender_for(client_of):
    """Gives a function that sends a request as someone, and then takes back what it did."""

    def sign_in(person):
        user = None if person == PARTICIPANT else getattr(person, "user", person)
        client = client_of(user) if user else Client()
        if person == PARTICIPANT:
            client.cookies[COOKIE] = PARTICIPANT
        headers = {"Authorization": f"Bearer {create_token(user, 'test')}"} if user else {}
        cookies = client.cookies

        def send(method, address):
            client.cookies = deepcopy(cookies)
            with transaction.atomic():
                response = client.generic(method, address, headers=headers)
                if response.streaming:
                    b"".join(response.streaming_content)
                transaction.set_rollback(True)
            return response

        return send

    return sign_in
