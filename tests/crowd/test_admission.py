from datetime import date, timedelta

import pytest
from django.test import Client
from django.utils import timezone

from annotator.crowd.participants import decide_about
from annotator.crowd.studies import configure_study, set_link
from annotator.labelling.models import Answer
from annotator.projects.invites import create_invite
from annotator.projects.models import Role
from ml.refusal import Refusal
from tests.crowd.conftest import PATH, Visitor


def test_declining_gives_its_code_and_stores_nothing(project, study):
    ann = Visitor(study, "ann")
    assert "<strong>cars</strong>" in ann.open().text
    assert "NOPE1" in ann.client.post(ann.link, {"consent": "no"}).text
    assert not project.participants.exists()


def test_both_halves_of_a_double_click_make_one_participant(project, study):
    ann = Visitor(study, "ann")
    ann.open()
    assert [ann.client.post(ann.link, {"consent": "yes"}).url for _ in range(2)] == [PATH] * 2
    assert project.participants.get().annotator.name == "Participant 1"


def test_a_closed_tab_resumes_but_a_known_id_opens_nothing(project, owner, study):
    ann = Visitor(study, "ann", "secret-session").start()
    ann.label(most=1)
    card = ann.card()
    assert (ann.open().redirect_chain, ann.card()) == ([(PATH, 302)], card)

    for guess in ("", "another-session"):
        stranger = Visitor(study, "ann", guess)
        assert stranger.open().status_code == 409
        assert stranger.client.post(stranger.link, {"consent": "yes"}).status_code == 409
        assert stranger.client.post(f"{PATH}next/", {}, "application/json").status_code == 403

    phone = Visitor(study, "ann", "secret-session")
    assert (phone.open().status_code, phone.card()) == (200, card)
    assert ann.client.get(PATH).status_code == 403
    phone.ask("save", post=card["post"] - 1, answers={"stance": "against"})
    assert list(Answer.objects.values_list("value", flat=True)) == ["for"]

    decide_about(owner, project.participants.get(), "change_browser")
    assert [Visitor(study, "ann").open().status_code for _ in range(2)] == [200, 409]


def test_one_participant_cannot_answer_anothers_post(study):
    ann, bo = (Visitor(study, name).start() for name in ("ann", "bo"))
    bo.ask("save", post=ann.card()["post"], answers={"stance": "for"})
    assert not Answer.objects.exists()


@pytest.mark.parametrize("pid", ["", "{{%PROLIFIC_PID%}}", "=cmd()", "a%00b", "x" * 101])
def test_an_address_without_a_real_id_says_so(study, pid):
    response = Visitor(study, pid).open()
    assert (response.status_code, "PROLIFIC_PID" in response.text) == (400, True)


def test_the_cap_the_last_day_and_revoking_each_close_the_link(owner, study):
    study = configure_study(owner, max_participants=1, id_parameter="workerId")
    ann, bo = Visitor(study, "ann").start(), Visitor(study, "bo")
    Visitor(study, "cy").start()
    assert "all the participants" in bo.client.post(bo.link, {"consent": "yes"}).text
    configure_study(owner, max_participants=5, ends_on=date(2020, 1, 1))
    assert "has ended" in bo.open().text
    assert (ann.card(), "has closed" in ann.page()) == (None, True)
    configure_study(owner, ends_on=None)
    assert ann.card()
    set_link(owner, False)
    assert (bo.open().status_code, ann.card()) == (404, None)
    assert set_link(owner, True).token != study.token


def test_drop_outs_use_no_place_and_whoever_finds_none_gets_a_code(project, owner, study):
    configure_study(owner, max_participants=1)
    for name in ("ann", "bo"):
        assert Visitor(study, name).start().label(most=1)
    an_hour_ago = timezone.now() - timedelta(hours=1)
    project.participants.update(consented_at=an_hour_ago)
    project.handouts.exclude(done_at=None).update(done_at=an_hour_ago)
    assert Visitor(study, "cy").start().label()
    page = Visitor(study, "di").open()
    assert (page.status_code, "NOPE1" in page.text) == (409, True)


def test_nobody_gets_the_code_again_in_a_second_study(study):
    ann = Visitor(study, "ann").start()
    ann.label()
    assert "DONE1" in ann.open().text
    ann.link = ann.link.replace("study1", "study2")
    assert "only once" in ann.open().text


def test_a_participant_is_no_member_of_the_team(project, owner, study, client_of):
    Visitor(study, "ann").start()
    annotator = project.participants.get().annotator
    assert Role.values == ["annotator", "reviewer", "admin"]
    assert not annotator.has_role(Role.ANNOTATOR)
    assert "Participant 1" not in client_of(owner).get("/projects/town/team/").text
    with pytest.raises(Refusal):
        create_invite(owner, Role.ANNOTATOR, annotator=annotator)


def test_someone_who_blocks_cookies_is_told_so_and_not_sent_to_sign_in(study):
    page = Client(enforce_csrf_checks=True).post(Visitor(study, "ann").link, {"consent": "yes"})
    assert "allow cookies" in page.text and "your projects" not in page.text
