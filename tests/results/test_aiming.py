"""The queue follows the study's focus, and the estimates weigh that back."""

import numpy as np
import pytest
from django.urls import reverse

from annotator.core.jobs.inline import finish_jobs
from annotator.files.archive.writing import archive
from annotator.files.imports.importing import restore_file
from annotator.labelling.assignment import next_posts
from annotator.labelling.models import Reason
from annotator.learning.aiming import aim_queue, request_aim
from annotator.learning.context import project_context
from annotator.learning.runs.examples import load_examples
from annotator.results.report.document import study_methods
from annotator.results.study import load_study
from annotator.setup.configuration import change_settings
from annotator.setup.focus import Focus, focus_of, set_focus
from ml.aiming import reading_times
from ml.data import ModelOutput
from ml.refusal import Refusal
from ml.runs.evaluation import Scorer
from ml.runs.report import CROSS_VALIDATION
from ml.runs.trials import Experiment
from tests.factories import add_posts, make_member, make_project, submit
from tests.results.conftest import predict, run

IS_FOR = np.arange(1500) % 12 == 0


@pytest.fixture
def project(db):
    return make_project(topics=None, annotators_per_post=1)


def label(annotator, count):
    """Gives the numbers of the posts."""
    numbers = []
    for _ in range(count):
        post = next_posts(annotator)[0].row.post
        numbers.append(int(post.key[1:]))
        submit(annotator, post.pk, {"stance": "for" if IS_FOR[numbers[-1]] else "against"})
    return numbers


def study_with(project, annotator, is_suspected):
    posts = add_posts(project, [f"Post number {n:04}" for n in range(len(IS_FOR))])
    label(annotator, 100)
    chances = np.where(is_suspected, 0.5, 0.001)
    predict(project, posts, np.column_stack([chances, 1 - chances]))
    aim_queue(project)


def test_a_rare_value_is_drawn_more_often_and_weighed_back(project, owner, tmp_path):
    study_with(project, owner, np.arange(1500) % 6 == 0)
    drawn = label(owner, 50)
    aim_queue(project)
    drawn += label(owner, 50)
    assert IS_FOR[drawn].mean() > 2 * IS_FOR.mean()
    found = run("shares", project, "--json", "--population", "corpus")["stance"]["for"]
    assert found["low"] < IS_FOR.mean() < found["high"] < 0.12 and found["n"] == 200
    assert project.annotations.filter(reason=Reason.AIMED, post__is_test=False).count() > 70

    chances = load_study(project).evidence("stance").design.chances
    assert 0 < chances.min() < chances.max() / 2
    (tmp_path / "a.zip").write_bytes(b"".join(archive(project).chunks))
    copy = restore_file(tmp_path / "a.zip", "copy").project
    assert load_study(copy).evidence("stance").design.chances == pytest.approx(chances)


def test_a_useless_model_leaves_the_chances_equal(project, owner):
    study_with(project, owner, np.random.default_rng(0).random(1500) < 0.5)
    label(owner, 30)
    assert len(set(load_study(project).evidence("stance").design.chances)) == 1


def test_new_posts_and_another_aim_end_the_ranks_but_not_the_chances(project, owner):
    study_with(project, owner, np.arange(1500) % 6 == 0)
    label(owner, 40)
    add_posts(project, ["One more post"])
    waiting = project.queue_rows.filter(slots__gt=0, reason=Reason.AIMED)
    assert not waiting.exists()
    assert run("shares", project, "--json")["stance"]["for"]["n"] == 140
    aim_queue(project)
    change_settings(owner, selection="uncertain")
    assert not waiting.exists()


def test_reading_times_follow_the_team_once_it_has_timed_enough():
    lengths, timed = np.array([100, 1000]), np.linspace(100, 1000, 3000)
    usual = reading_times(lengths, timed[:5], np.full(5, 10.0))
    assert usual[1] == pytest.approx(5 * usual[0])
    assert reading_times(lengths, timed, np.full(3000, 10.0)) == pytest.approx([10, 10], rel=0.02)
    assert reading_times(lengths, timed, 2 + timed / 10) == pytest.approx([12, 102], rel=0.05)


def test_a_small_group_in_focus_is_drawn_more_often(db, client_of):
    project = make_project(topics=None, annotators_per_post=1, focus_by="Party")
    owner = make_member(project, "owner", "admin")
    aim_queue(project)  # no file has the column yet
    texts = [f"Post number {n:04}" for n in range(len(IS_FOR))]
    add_posts(project, texts)
    for party, keys in (("big", range(1500)), ("small", range(150))):
        project.posts.filter(key__in=[f"p{n}" for n in keys]).update(columns={"party": party})
    project.imports.update(columns=["party"])
    aim_queue(project)
    assert np.mean(np.array(label(owner, 150)) < 150) > 0.25
    project.annotations.update(seconds=20)
    found = run("plan", project, "--json", "--by", "party")["stance"]
    assert 0 < found["margin_in_an_hour"] < found["margin"] < found["difference"]["margin"]
    label(owner, 180)
    assert run("plan", project, "--json")["stance"]["margin"] == pytest.approx(
        found["margin_in_an_hour"], rel=0.25
    )
    page = client_of(owner).get(reverse("results:plan", args=[project.slug])).text
    assert "Another hour of labelling" in page and "The difference between “" in page


def test_the_focus_is_kept_with_its_question(db, tmp_path):
    choices = {"frame": {"values": ["money", "safety"]}}
    project = make_project(topics=None, choices=choices, focus="Frame")
    (tmp_path / "a.zip").write_bytes(b"".join(archive(project).chunks))
    copy = restore_file(tmp_path / "a.zip", "copy").project
    assert focus_of(copy).focus == "choice:frame" and copy.overlap_setting == "auto"
    set_focus(make_member(project, "owner", "admin"), Focus(focus="stance"))
    assert focus_of(project).focus == "stance"
    with pytest.raises(Refusal, match="The focus “frames” is no question"):
        make_project("odd", choices=choices, focus="frames")


def test_agreement_leaves_out_the_aimed_posts(project, owner, alice):
    change_settings(owner, annotators_per_post=2, overlap_share=1.0)
    study_with(project, owner, np.arange(1500) % 6 == 0)
    label(owner, 50)
    label(alice, 150)
    aimed = project.annotations.filter(annotator=alice, reason=Reason.AIMED).count()
    found = run("agreement", project, "--json")["stance"]
    assert aimed > 30 and (found["n"], found["apart"]["aimed"]["n"]) == (150 - aimed, aimed)
    assert f"For {aimed} posts the draw had unequal" in study_methods(project).paragraph


def test_new_labels_renew_the_aim_without_a_run(project, owner):
    study_with(project, owner, np.arange(1500) % 6 == 0)
    label(owner, 25)
    before = load_study(project).sample.aim
    request_aim(project)
    finish_jobs(project.jobs.all())
    after = load_study(project).sample.aim
    assert (after.sizes != before.sizes).any() and (after.floors > before.floors).any()


def test_a_cross_validated_score_leaves_out_the_aimed_posts(project, owner):
    study_with(project, owner, np.arange(1500) % 6 == 0)
    label(owner, 30)
    training = load_examples(project).training
    study = Experiment(project_context(project), training, [])
    guesses = [{"stance": ModelOutput("for", np.array([1.0, 0]), "")}] * len(training)
    aimed = project.annotations.filter(reason=Reason.AIMED).count()
    assert aimed and Scorer(study, "stance").score(guesses).n == len(training) - aimed
    assert Scorer(study, "stance", CROSS_VALIDATION).score(guesses).n == len(training)
