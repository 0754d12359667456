"""From a file of replies to predictions that draw on authors and parents."""

import pytest
from django.core.management import call_command

from annotator.corpus.replies import count_replies
from annotator.learning.models import PredictedAnswer
from annotator.learning.runs.examples import load_posts
from tests.factories import make_project


@pytest.mark.slow
@pytest.mark.parametrize("model", ["threads", "entail-threads"])
@pytest.mark.django_db(transaction=True)
def test_a_new_author_is_predicted_from_whom_they_reply_to(tmp_path, model):
    project, rows = make_project(topics=None), ["id,parent_id,author,text,stance"]
    for n in range(12):
        rows += [f"q{n},,ann,Look at number {n}.,for", f"r{n},q{n},bo,Look at item {n}.,against"]
    rows += [f"s{n},r{n},newcomer,Look at this {n}.," for n in range(3)]
    (path := tmp_path / "posts.csv").write_text("\n".join(rows))
    call_command("import_posts", project.slug, path)
    assert count_replies(project) == {("bo", "ann"): 12, ("newcomer", "bo"): 3}
    [post] = load_posts(project, [project.posts.get(key="s1").pk])
    assert (post.parent_text, post.thread) == ("Look at item 1.", project.posts.get(key="q1").group)
    call_command("train", project.slug, "--model", model)
    answers = PredictedAnswer.objects.filter(post__author="newcomer")
    assert [it.value for it in answers] == ["for"] * 3
