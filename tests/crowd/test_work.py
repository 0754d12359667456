from datetime import timedelta
from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.utils import timezone

from annotator.core.jobs.inline import finish_jobs
from annotator.core.jobs.models import Job
from annotator.crowd.check_files import read_checks
from annotator.crowd.checks import add_check_post, add_check_texts, right_answers
from annotator.crowd.marks import score
from annotator.crowd.participants import work_records
from annotator.crowd.studies import configure_study, set_link
from annotator.files.archive.writing import archive
from annotator.files.exports.exporting import export
from annotator.labelling.submitting import adjudicate
from annotator.projects.models import Project
from annotator.setup.deletion import delete_project
from ml.refusal import Refusal
from tests.agreement.figures import agreement_on
from tests.crowd.conftest import Visitor, add_known
from tests.factories import add_posts, debate_texts, make_member, make_project
from tests.files.archive.contents import rows

CROWD = "/projects/town/crowd/"


def test_practice_shows_the_reason_and_the_pass_mark_decides(project, owner, study):
    add_known(owner, "practice", 2)
    configure_study(owner, pass_mark=1)
    ann, bo = (Visitor(study, name).start() for name in ("ann", "bo"))
    reply = bo.label("against")
    assert "Not quite" in reply["feedback"] and "It says ban." in reply["feedback"]
    assert (len(bo.seen), "FAIL1" in bo.page()) == (2, True)
    ann.label()
    assert (len(ann.seen), "DONE1" in ann.page()) == (6, True)
    assert project.annotations.count() == 4


def test_fetching_ahead_in_many_tabs_stays_within_the_quota(project, study):
    ann, known = Visitor(study, "ann").start(), []
    for _ in range(5):
        known += [it["post"] for it in ann.ask("next", count=1, ahead=1, known=known)["cards"]]
    for handout in known * 2:
        ann.ask("save", post=handout, answers={"stance": "for"})
    assert (len(known), project.annotations.count(), "DONE1" in ann.page()) == (4, 4, True)


def test_an_answer_after_the_hold_ended_is_paid_and_kept(project, study):
    ann, *others = (Visitor(study, name).start() for name in ("ann", "bo", "cy"))
    card = ann.card()
    project.assignments.update(expires_at=timezone.now() - timedelta(seconds=1))
    for person in others:
        person.label(most=1)
    assert ann.ask("save", post=card["post"], answers={"stance": "for"})["progress"]["done"] == 1
    assert project.annotations.count() == 3


def test_checks_keep_their_share_and_stay_out_of_every_figure(project, owner, study):
    add_known(owner, "check", 12)
    configure_study(owner, quota=10)
    people = [Visitor(study, name).start() for name in ("ann", "bo")]
    for person in people:
        person.label()
        assert sum("check" in text for text in person.seen) == 3
    assert (project.posts.count(), project.annotations.count()) == (30, 14)
    assert agreement_on(project, "stance").overall.n == 7


def test_the_pass_mark_is_the_one_that_people_are_told(owner, study):
    add_known(owner, "practice", 3)
    configure_study(owner, pass_mark=0.67)
    ann = Visitor(study, "ann").start()
    ann.label("against", most=1)
    ann.label()
    assert "DONE1" in ann.page()


def test_editing_a_code_changes_none_that_was_given(project, owner, study):
    ann, bo = (Visitor(study, name).start() for name in ("ann", "bo"))
    ann.label()
    configure_study(owner, completion_code="DONE2")
    bo.label()
    configure_study(owner, completion_code="DONE3")
    assert [it.code for it in work_records(project)] == ["DONE1", "DONE2"]
    assert "DONE1" in ann.page()


def test_someone_who_labelled_nothing_is_not_listed_for_approval(project, study):
    ann = Visitor(study, "ann").start()
    project.queue_rows.update(slots=0, missing=0)
    ann.label()
    assert [(it.stage, it.approve) for it in work_records(project)] == [("completed", False)]


def test_an_adjudicated_post_is_asked_once_and_looks_like_any_other(db):
    project = make_project(overlap_share=1)
    owner, posts = make_member(project, "owner", "admin"), add_posts(project, debate_texts(4))
    with pytest.raises(Refusal, match="adjudicated"):
        add_check_post(owner, posts[0].pk, "check")
    adjudicate(owner, posts[0].pk, {"stance": "for", "topic:bus": "support"})
    add_check_post(owner, posts[0].pk, "practice")
    file = b"text,stance,topic:Bus\nThe bus is fine.,FOR,support\n"
    add_check_texts(owner, read_checks(project, BytesIO(file), "own.csv", "practice"))
    configure_study(owner, consent="Yes?")
    ann, cards = Visitor(set_link(owner, True), "ann").start(), []
    while card := ann.card():
        answers = {it["key"]: it["values"][0] for it in card["questions"]}
        ann.ask("save", post=card["post"], answers=answers)
        cards.append(card)
    assert len(cards) == 5 and not posts[0].annotations.filter(role="annotator").exists()
    assert {"text": "bus", "question": "topic:bus"} in cards[1]["pieces"]
    assert cards[0]["questions"] in [card["questions"] for card in cards[2:]]
    [record] = work_records(project)
    assert (record.stage, record.practice_score) == ("completed", 1)


def test_a_check_stays_the_same_one_if_its_columns_change_places(db):
    project = make_project()
    owner, ids = make_member(project, "owner", "admin"), set()
    for file in (
        b"text,stance,topic:bus\nHm.,for,support",
        b"text,topic:bus,stance\nHm.,support,for",
    ):
        [check] = add_check_texts(owner, read_checks(project, BytesIO(file), "own.csv", "check"))
        ids.add(check.pk)
    assert len(ids) == 1


def test_a_file_of_checks_is_taken_whole_or_not_at_all(db, client_of):
    project = make_project(topics=None, tags={"anger": "", "joy": ""})
    admin = client_of(make_member(project, "owner", "admin"))

    def upload(content):
        file = SimpleUploadedFile("checks.csv", content.encode("utf-8-sig"))
        return admin.post(f"{CROWD}checks/", {"file": file, "use": "check"}, follow=True).text

    good = "Text;Stance;Tags;Reason;Use\nBan cars!;favor;anger;It shouts.;Practice\n"
    assert "Row 3: “maybe” is not a value" in upload(good + "Hm.;maybe;;;\n")
    assert "Row 3: It has no right answer." in upload(good + "Hm.;;;;\n")
    assert not project.check_posts.exists()
    assert "It shouts." in upload(good)
    check = project.check_posts.get()
    right = {"stance": "for", "tag:anger": "yes", "tag:joy": "no"}
    assert (check.use, right_answers(project, check)) == ("practice", right)


def test_saying_that_no_tag_applies_earns_nothing_where_one_does():
    right = {"tag:a": "yes", "tag:b": "no", "tag:c": "no", "stance": "for"}
    assert [score(right | it, right) for it in ({}, {"tag:a": "no"}, {"tag:b": "yes"})] == [
        1,
        0.5,
        0.75,
    ]


def test_ids_are_in_the_table_for_paying_and_in_no_export_or_report(
    project, owner, study, client_of
):
    Visitor(study, "5f3a9c", "sess1").start().label()
    Visitor(study, "77beef").start().label(most=1)
    admin = client_of(owner)
    page = admin.get(CROWD)
    assert page.context["approved"] == ["5f3a9c"]
    assert all(f'href="{it}"' in page.text for it in (f"{CROWD}settings/", "/projects/town/team/"))
    table = admin.get(f"{CROWD}participants.csv").getvalue().decode().splitlines()
    assert table[1].startswith("Participant 1,5f3a9c,study1,sess1,completed,no,4,")
    assert table[1].endswith("DONE1,yes,no") and table[2].endswith(",,no,no")
    report = admin.get("/projects/town/files/report/").getvalue()
    assert b"who consented (n = 2), 1 completed" in report
    labels = b"".join(export(project, "labels", "csv").chunks)
    assert b"Participant 1" in labels
    for content in (report, labels, admin.get("/projects/town/log/").content):
        assert b"5f3a9c" not in content


def test_the_settings_form_keeps_what_another_tab_saved(owner, study, client_of):
    admin = client_of(owner)
    form = admin.get(f"{CROWD}settings/").context["form"]
    seen = form.seen().split('value="')[1].split('"')[0].replace("&quot;", '"')
    data = {it.name: it.value() or "" for it in form} | {"pass_mark": 0, "seen": seen}
    configure_study(owner, quota=9)
    refused = admin.post(f"{CROWD}settings/", data | {"failure_code": "DONE1"})
    assert "codes must differ" in refused.text
    assert admin.post(f"{CROWD}settings/", data | {"ends_on": "2031-02-03"}).status_code == 302
    study.refresh_from_db()
    assert (study.quota, str(study.ends_on)) == (9, "2031-02-03")


def test_the_archive_keeps_the_study_but_not_its_link(project, owner, study, tmp_path):
    add_known(owner, "check", 2)
    configure_study(owner, ends_on="2031-02-03")
    Visitor(study, "ann").start().label()
    (tmp_path / "town.zip").write_bytes(b"".join(archive(project).chunks))
    call_command("restore_project", "copy", tmp_path / "town.zip")
    copy = Project.objects.get(slug="copy")
    tables = ("crowd_study", "participants", "check_posts", "handouts")
    assert [rows(copy)[it] for it in tables] == [rows(project)[it] for it in tables]
    assert copy.crowd_study.token is None
    finish_jobs(Job.objects.filter(pk=delete_project(owner, "town").pk))
    assert list(Project.with_deleted.all()) == [copy]


def test_an_admin_is_told_that_a_pilot_holds_for_the_crowd_too(project, owner, study, client_of):
    admin, pilot = client_of(owner), "/projects/town/rounds/new-pilot/"
    assert "That goes for the crowd too" in admin.get(pilot).text
    assert "A pilot is running" not in admin.get("/projects/town/crowd/").text
    admin.post(pilot, {"name": "Pilot", "posts": 2})
    assert "participants get only its posts" in admin.get("/projects/town/crowd/").text
    ann = Visitor(study, "ann").start()
    ann.label()
    assert len(ann.seen) == 2 and "DONE1" in ann.page()
