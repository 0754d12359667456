import random
from importlib import import_module

import pytest
from django.apps import apps

from annotator.core.jobs.inline import finish_jobs
from annotator.crowd.checks import CheckText, add_check_texts
from annotator.crowd.participants import decide_about, work_records
from annotator.crowd.studies import configure_study, set_link
from annotator.results.study import load_study
from annotator.setup.configuration import change_settings
from annotator.setup.revising import Meaning, MeaningUnknown, describe_recodings, revising
from ml.requests import SharesRequest
from tests.crowd.conftest import Visitor, add_known
from tests.factories import add_posts

CROWD = "/projects/town/crowd/"


def screened(project):
    finish_jobs(project.jobs.filter(kind="screen_crowd"))
    return {it.participant_id for it in work_records(project) if it.excluded}


def labelled(project):
    return len(load_study(project).answers.labels("stance").posts)


@pytest.fixture
def paused(project, owner, study):
    """Misses every check, in a quota of ten."""
    add_known(owner, "check", 12)
    configure_study(owner, quota=10)
    ann = Visitor(study, "ann").start()
    random.seed(2)
    ann.label("against")
    return ann


def test_a_paused_person_is_paid_and_their_work_waits(project, owner, paused, client_of):
    [record] = work_records(project)
    assert (record.stage, record.checks, record.awaits_review) == ("paused", 6, True)
    assert record.approve and "DONE1" in paused.page()
    assert project.annotations.exists() and not labelled(project)
    assert set(project.queue_rows.values_list("slots", flat=True)) == {2}
    admin = client_of(owner)
    assert "1 participant seems" in admin.get("/projects/town/").text
    admin.post(f"{CROWD}participants/{record.id}/", {"action": "exclude"})
    assert "1 participant seems" not in admin.get("/projects/town/").text
    assert screened(project) == {"ann"} and work_records(project)[0].approve


@pytest.mark.parametrize("action", ["resume", "include"])
def test_the_screening_leaves_an_admins_decision(project, owner, paused, action):
    decide_about(owner, project.participants.get(), action)
    assert not screened(project) and labelled(project) == project.annotations.count()
    assert bool(paused.card()) == (action == "resume")


def test_an_exclusion_by_an_admin_ends_the_task_and_stays(project, owner, study):
    ann, bo = (Visitor(study, name).start() for name in ("ann", "bo"))
    ann.label(most=1)
    decide_about(owner, project.participants.get(platform_id="ann"), "exclude")
    bo.label()
    assert (screened(project), ann.card(), "FAIL1" in ann.page()) == ({"ann"}, None, True)


def work(visitor, answer, most):
    for _ in range(most):
        if card := visitor.card():
            said = answer("".join(it["text"] for it in card["pieces"]).split()[-1])
            visitor.ask("save", post=card["post"], answers={"stance": said})


@pytest.mark.slow
def test_clickers_who_pass_the_checks_are_left_out_of_the_estimate(project, owner):
    random.seed(0)
    sides = ("for", "against")
    add_posts(project, [f"In post {n} I am {sides[n % 8 > 0]}" for n in range(64)])
    texts = {f"In check {n} I am {sides[n % 2]}": sides[n % 2] for n in range(12)}
    add_check_texts(owner, {it: CheckText("check", it, {"stance": texts[it]}) for it in texts})
    configure_study(owner, consent="Yes?", quota=40)
    study = set_link(owner, True)
    for name in ("ann", "clicker", "bo", "lazy", "cy", "di", "ed"):
        visitor = Visitor(study, name).start()
        answer = {"clicker": lambda _: random.choice(sides), "lazy": lambda _: "against"}
        work(visitor, answer.get(name, str), 30)
        screened(project)
        work(visitor, answer.get(name, str), 10)
    assert screened(project) == {"clicker", "lazy"}
    assert all(it.approve and it.stage == "completed" for it in work_records(project))
    share = load_study(project).shares(SharesRequest()).rows[0].values["for"]
    assert (share.share, share.n) == (pytest.approx(1 / 8), 64)


def test_someone_who_was_paused_before_the_upgrade_keeps_their_code_and_waits(project, study):
    Visitor(study, "ann").start().label(most=2)
    project.participants.update(stage="paused")
    import_module("annotator.crowd.migrations.0003_hold_paused").hold_paused(apps, None)
    [record] = work_records(project)
    assert (record.code, record.awaits_review, screened(project)) == ("FAIL1", True, {"ann"})


def reword(owner, **meaning):
    with revising(owner, Meaning(**meaning)) as recodings:
        change_settings(owner, sides=owner.project.sides | {"for": "The author loves buses."})
    return describe_recodings(recodings)


def test_a_change_of_meaning_takes_the_checks_that_it_touches_out_of_use(
    project, owner, study, client_of
):
    add_known(owner, "check", 12), add_known(owner, "practice", 1)
    configure_study(owner, quota=10, pass_mark=1)
    ann = Visitor(study, "ann").start()
    assert ann.card()
    with pytest.raises(MeaningUnknown) as asked:  # though nobody has labelled yet
        reword(owner)
    assert asked.value.questions[0].rows == [("for", "13 check posts"), ("against", "")]
    assert "Confirm 13 check posts" in reword(owner, recode={"stance": ["for"]})
    ann.label("against")
    [record] = work_records(project)
    assert (record.stage, record.checks, record.practice_score) == ("completed", 0, None)

    admin, check = client_of(owner), project.check_posts.get(use="practice")
    for page in (admin.get(CROWD).text, admin.get("/projects/town/").text):
        assert "nobody gets 13 of the check" in page and "There are no <a" not in page
    assert "Still right" in admin.get(f"{CROWD}checks/").text
    admin.post(f"{CROWD}checks/{check.pk}/confirm/")
    Visitor(study, "bo").start().label("against")
    assert work_records(project)[1].stage == "failed"


def test_nobody_is_judged_by_right_answers_that_came_after_their_own(project, owner, study):
    add_known(owner, "check", 12)
    configure_study(owner, quota=24, check_share=0.5)
    Visitor(study, "ann").start().label("for")
    reword(owner, recode={"stance": ["against"]})
    assert not project.check_posts.filter(is_outdated=True).exists()
    texts = project.check_posts.values_list("text", flat=True)
    add_check_texts(owner, {it: CheckText("check", it, {"stance": "against"}) for it in texts})
    assert not project.handouts.filter(check_post__isnull=False).exists()
    assert work_records(project)[0].check_score == 1
