"""`overlap_share = "auto"`: two people only until their agreement is known."""

import numpy as np
import pytest
from django.urls import reverse

from annotator.core.jobs.inline import finish_jobs
from annotator.labelling.assignment import next_posts
from annotator.labelling.overlap import review_overlap
from annotator.labelling.progress import finished_count
from annotator.labelling.tasks import preparing_jobs
from annotator.setup.configuration import change_settings
from ml.overlap import is_agreement_known
from ml.refusal import Refusal
from tests.factories import add_posts, debate_texts, make_member, make_project, submit


@pytest.fixture
def project(db):
    project = make_project(topics=None)
    add_posts(project, debate_texts(500))
    return project


def label(annotator, count):
    posts = []
    for _ in range(count):
        posts.append(post := next_posts(annotator)[0].row.post)
        submit(annotator, post.pk, {"stance": "for" if "love" in post.text else "against"})
    return posts


def review(*members):
    review_overlap(members[0].project)
    finish_jobs(preparing_jobs(members[0].project))
    for member in members:
        member.project.refresh_from_db()


def test_from_working_alone_to_a_known_agreement(project):
    ann = make_member(project, "ann")
    review(ann)
    own = label(ann, 120)
    assert finished_count(project) == 120 and not project.is_short_of_people

    ben = make_member(project, "ben")
    review(ann, ben)
    assert set(label(ben, 50)) <= set(own) and finished_count(project) == 50
    review(ann, ben)
    assert project.overlap_share == 0.1 and 105 < finished_count(project) < 120

    later = label(ann, 200)
    waiting = project.queue_rows.filter(post__in=later, missing__gt=0)
    assert 8 < waiting.count() < 35 and not waiting.filter(post__is_test=False).exists()


def test_a_team_that_has_just_formed_shares_its_first_posts(project, client_of):
    review(ann := make_member(project, "ann"))
    ben = make_member(project, "ben")
    client_of(ann).get(reverse("labelling:label", args=[project.slug]))
    project.refresh_from_db()
    assert set(label(ann, 3)) == set(label(ben, 3))


def test_a_number_stays_as_it_is(project):
    ann = make_member(project, "ann", "admin")
    change_settings(ann, overlap_share=1.0)
    review(ann)
    assert (project.overlap_share, project.is_short_of_people) == (1, True)
    assert make_project("many", annotators_per_post=3).overlap_setting == 1
    with pytest.raises(Refusal, match='write "auto", or a number'):
        make_project("odd", overlap_share="half")


def test_a_rare_value_or_a_noisy_team_takes_more_posts():
    def pairs(first, second, differing):
        return np.repeat([[2, 0], [0, 2], [1, 1]], [first, second, differing], axis=0)

    assert is_agreement_known(pairs(24, 24, 2), False)
    assert not is_agreement_known(pairs(57, 3, 0), False)
    assert not is_agreement_known(pairs(20, 20, 20), False)
    assert is_agreement_known(pairs(20, 20, 20), True)
    assert is_agreement_known(pairs(147, 3, 0), False)
    assert not is_agreement_known(pairs(20, 20, 0), True)
