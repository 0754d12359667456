from collections import Counter

import pytest

from annotator.agreement.disputes import find_disputes
from annotator.labelling.consensus import read_units
from annotator.labelling.history import load_answers
from annotator.setup.configuration import change_settings
from tests.agreement.figures import agreement_on
from tests.factories import add_labels, add_posts, debate_texts, label_next, make_member
from tests.factories import make_project as make_any_project
from tests.files.archive.contents import exported


def make_team(**scheme):
    project = make_any_project(topics=None, **scheme)
    return project, *(make_member(project, name, "admin") for name in ("ann", "bo", "cy"))


def test_a_share_of_the_posts_gets_two_annotators_and_the_rest_one(db):
    project, *people = make_team(overlap_share=0.25)
    add_posts(project, debate_texts(60))
    for person in people:
        while label_next(person):
            pass
    counts = Counter(len(unit.answers) for unit in read_units(project))
    assert (counts.keys(), counts.total()) == ({1, 2}, 60)
    assert 8 <= counts[2] <= 22
    assert agreement_on(project, "stance").overall.n == counts[2]


def test_one_more_is_asked_only_at_a_tie_and_does_not_count_for_agreement(db):
    project, ann, bo, cy = make_team(break_ties=True)
    add_posts(project, debate_texts(4))
    for index in (0, 0, 1, 1):
        label_next(ann, index)
    *_, tied = [label_next(bo, index) for index in (0, 0, 1, 0)]
    before = agreement_on(project, "stance").overall
    assert [it.state for it in find_disputes(project)] == ["waiting"]
    assert [label_next(cy, 1), label_next(cy)] == [tied, None]
    assert read_units(project, [tied])[0].consensus == "against"
    assert agreement_on(project, "stance").overall == before
    assert not project.queue_rows.filter(missing__gt=0).exists()


@pytest.mark.slow
def test_the_weighted_consensus_follows_the_reliable_annotator(db, client_of):
    project, ann, *_ = make_team()
    *posts, last = add_posts(project, debate_texts(25))
    sides = ("for", "against")
    for number, post in enumerate(posts):
        for name, place in (("ann", number), ("bo", number), ("cy", number // 2)):
            add_labels(project, name, post, {"stance": sides[place % 2]})
    add_labels(project, "ann", last, {"stance": "against"})
    add_labels(project, "cy", last, {"stance": "for"})
    assert read_units(project, [last.pk])[0].consensus is None

    change_settings(ann, consensus="weighted")
    assert read_units(project, [last.pk])[0].consensus == "against"
    assert load_answers(project).table().units["consensus"].tolist() == [0, 1] * 12 + [1]
    assert exported(project, "consensus")[-1]["basis"] == "weighted"
    assert load_answers(project).labels("stance").mean[-1].tolist() == [0, 1]
    page = client_of(ann).get("/projects/town/agreement/annotators/").context["page"]
    found = {row.annotator.name: row.reliability.value for row in page}
    assert found["ann"] > 0.85 > 0.7 > found["cy"]
    assert (
        "Dawid and Skene, 1979"
        in client_of(ann).get("/projects/town/files/report/").getvalue().decode()
    )
