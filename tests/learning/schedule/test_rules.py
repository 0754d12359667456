"""What is due, with no database."""

import random
from dataclasses import replace

import pytest

from annotator.learning.schedule.rules import Due, Facts, Marks, Reading, plan

STANDING = {
    **{"revision": 1, "parsed_posts": 900, "labels_version": 40, "reading_stamp": "a"},
    **{"has_doubts": False, "finished_posts": 40, "scheme_json": ["stance"]},
}
AT_REST = Facts(Marks(**STANDING), **STANDING, retrain_every=25, is_trained=True)
ALL_READ = Reading(30, 500, 500, True, True, True, True)
UNREAD = Reading(0, 0, 500, True, True, False, False)
RUNS = {Due.RUN, Due.SAME_RUN}


def follow(*changes):
    """The jobs that are due after each change in turn."""
    facts, found = AT_REST, []
    for change in changes:
        due = plan(facts := replace(facts, **change))
        facts = replace(facts, marks=replace(due.marks, needs_reading=False))
        found.append(due.jobs)
    return found


@pytest.mark.parametrize(
    ("change", "jobs"),
    [
        ({}, []),
        ({"finished_posts": 64}, []),
        ({"finished_posts": 65}, [Due.RUN]),
        ({"finished_posts": 65, "is_run_waiting": True}, [Due.RUN]),
        ({"finished_posts": 65, "is_run_going": True}, []),
        ({"finished_posts": 65, "retrain_every": 0}, []),
        ({"scheme_json": ["tags"]}, [Due.RUN]),
        ({"scheme_json": ["tags"], "is_trained": False}, []),
        ({"revision": 2}, [Due.PREDICT, Due.READ]),
        ({"parsed_posts": 901}, [Due.PREDICT, Due.READ]),
        ({"parsed_posts": 901, "is_trained": False}, [Due.READ]),
        ({"labels_version": 41}, [Due.READ]),
        ({"has_doubts": True}, [Due.READ]),
        ({"reading_stamp": "b"}, [Due.READ]),
        ({"needs_packing": True, "seconds_since_packing": 1}, [Due.PACK]),
        ({"needs_packing": True, "seconds_since_packing": 299, "is_predicting": True}, []),
        ({"needs_packing": True, "seconds_since_packing": 300, "is_predicting": True}, [Due.PACK]),
    ],
)
def test_each_change_makes_its_jobs_due(change, jobs):
    assert follow(change) == [jobs]


def test_new_labels_are_aimed_at_once_and_their_run_waits_for_the_last_ones_pack():
    packing = {"is_drawn_by_lot": True, "is_being_packed": True, "finished_posts": 65}
    later = ({"finished_posts": 89}, {"finished_posts": 90}, {"is_being_packed": False})
    assert follow(packing, *later) == [[Due.AIM], [], [Due.AIM], [Due.RUN]]
    assert follow(packing | {"is_drawn_by_lot": False}) == [[Due.RUN]]
    assert follow(packing | {"scheme_json": ["tags"]}) == [[Due.AIM, Due.RUN]]
    assert plan(replace(AT_REST, **packing)).posts_to_wait == 25


def test_new_posts_are_predicted_once_the_earlier_ones_are():
    arriving = {"parsed_posts": 901, "is_predicting": True}
    assert follow(arriving, {"is_predicting": False}) == [[], [Due.PREDICT, Due.READ]]


def test_reopened_posts_start_the_count_again():
    counts = ({"finished_posts": count} for count in (10, 34, 35, 36))
    assert follow(*counts) == [[], [], [Due.RUN], []]


def test_reading_that_is_held_up_is_not_forgotten():
    held = plan(replace(AT_REST, labels_version=41, can_read=False))
    assert held.jobs == []
    assert plan(replace(AT_REST, labels_version=41, marks=held.marks)).jobs == [Due.READ]


def test_a_better_run_comes_whenever_the_fast_model_has_twice_as_many_posts():
    steps = [{"could_run_better": True, "reading": replace(UNREAD, taught=n)} for n in range(501)]
    assert [n for n, jobs in enumerate(follow(*steps)) if jobs] == [32, 64, 128, 256, 500]


def test_a_better_run_waits_for_the_labelled_posts_and_comes_again_for_other_encoders():
    waiting = {"could_run_better": True, "reading": replace(ALL_READ, has_labelled=False)}
    jobs = follow(waiting, {"reading": ALL_READ}, {}, {"reading_stamp": "b"})
    assert jobs == [[], [Due.RUN], [], [Due.RUN, Due.READ]]


def test_scores_are_renewed_once_when_their_posts_are_read():
    waiting = {"half_scored_annotation": 0, "reading": replace(ALL_READ, has_labelled_test=False)}
    jobs = follow(waiting, {"reading": ALL_READ}, {}, {"half_scored_annotation": 7})
    assert jobs == [[], [Due.SAME_RUN], [], [Due.SAME_RUN]]


def stirred(facts, chance):
    def flip():
        return chance.random() < 0.5

    changes = {
        **{name: getattr(facts, name) + 1 for name in ("revision", "parsed_posts")},
        "labels_version": facts.labels_version + 1,
        "finished_posts": max(facts.finished_posts + chance.randint(-10, 30), 0),
        "reading_stamp": chance.choice("ab"),
        "scheme_json": [chance.choice("ab")],
        "retrain_every": chance.choice([0, 1, 25]),
        "half_scored_annotation": chance.choice([None, 0, 1]),
        "seconds_since_packing": chance.choice([0, 1000]),
        "reading": Reading(
            chance.randint(0, 60), chance.choice([0, 40, 500]), 500, *(flip() for _ in range(4))
        ),
        **{name: flip() for name, value in vars(facts).items() if isinstance(value, bool)},
    }
    return replace(facts, **dict(chance.sample(sorted(changes.items()), 3)))


@pytest.mark.parametrize("seed", range(10))
def test_whatever_happens_nothing_due_is_lost_and_the_project_comes_to_rest(seed):
    chance, facts, asked = random.Random(seed), AT_REST, set()
    for _ in range(800):
        before, facts = facts, stirred(facts, chance)
        due = plan(facts)
        asked.update(due.jobs)
        runs = [job for job in due.jobs if job in RUNS]
        assert len(runs) <= (not facts.is_run_going)
        assert facts.retrain_every or Due.RUN not in runs
        has_new_posts = facts.parsed_posts != facts.marks.parsed_posts and not facts.is_predicting
        has_changed = facts.revision != before.revision or has_new_posts
        assert (Due.PREDICT in due.jobs) == (has_changed and facts.is_trained)
        facts = replace(facts, marks=due.marks)
        # The jobs end. At most three runs follow: for labels, for the reading and for scores.
        resting = replace(
            facts, is_run_waiting=False, is_run_going=False, needs_packing=False, can_read=True
        )
        resting = replace(
            resting, can_ask_borrowed=False, is_being_packed=False, is_predicting=False
        )
        has_news = has_changed or facts.labels_version != before.labels_version
        assert Due.READ in plan(resting).jobs or not has_news
        for _ in range(3):
            resting = replace(resting, marks=replace(plan(resting).marks, needs_reading=False))
        last = plan(resting)
        assert (last.jobs, last.marks) == ([], resting.marks)
        assert not facts.retrain_every or 0 < last.posts_to_wait <= facts.retrain_every
        if Due.READ in due.jobs:
            facts = replace(facts, marks=replace(due.marks, needs_reading=False))
    assert asked == set(Due)
