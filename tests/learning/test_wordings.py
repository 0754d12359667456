import json
import re
from html import unescape

import pytest
from django.core.management import CommandError, call_command
from django.urls import reverse

from annotator.core.jobs.inline import finish_jobs
from annotator.learning.runs.fitting import TOO_EARLY
from annotator.learning.runs.requesting import request_run, run_jobs
from annotator.learning.wordings import TriedValue, TriedWordings, Wording, find_worded
from annotator.projects.models import Role
from annotator.projects.schemes import scheme_text
from ml.refusal import Refusal
from tests.factories import CODEBOOK, add_labels, add_posts, debate_texts, make_member, make_project

LOVE, HATE = "The author loves the bus.", "The author hates the bus."


@pytest.fixture
def project(db):
    return make_project(topics=None, stance={"for": LOVE, "against": HATE})


def try_wording(project, *flags):
    return json.loads(call_command("try_wording", project.slug, *flags, "--json"))


@pytest.mark.slow
def test_a_draft_ranks_posts_without_labels_and_is_scored_once_there_are_some(
    project, owner, client_of
):
    posts = add_posts(project, debate_texts(12), is_test=False)
    held_out = add_posts(project, ["I love the bus so much.", "I hate the bus."], is_test=True)
    [wording] = try_wording(project)["wordings"]
    ends = [
        {int(it["key"][1:]) % 2 for it in own[end]}
        for own in wording["values"]
        for end in ("most", "least")
    ]
    assert ends == [{0}, {1}, {1}, {0}] and wording["macro_f1"] is None

    for number, post in enumerate(posts + held_out):
        add_labels(project, "ann", post, {"stance": ["for", "against"][number % 2]})
    tried = try_wording(project, "--second", f"for={HATE}", "--second", f"against={LOVE}")
    assert (tried["posts"], tried["labelled"]) == (12, 12)
    assert [it["macro_f1"]["value"] for it in tried["wordings"]] == [1, 0]
    page = reverse("learning:tried_wording", args=[project.slug, project.jobs.latest("id").pk])
    text = client_of(owner).get(page).text
    assert "the first wording does better" in text and "so much" not in text


@pytest.mark.slow
def test_a_tag_is_tried_by_its_sentence(db):
    project = make_project(topics=None, tags={"joy": LOVE})
    for number, post in enumerate(add_posts(project, debate_texts(12), is_test=False)):
        add_labels(project, "ann", post, {"tag:joy": ["yes", "no"][number % 2]})
    tried = try_wording(project, "joy", "--second", f"yes={HATE}")
    most = [
        {int(it["key"][1:]) % 2 for it in own["values"][0]["most"]} for own in tried["wordings"]
    ]
    assert (tried["question"], tried["labelled"], most) == ("tag:joy", 12, [{0}, {1}])
    assert tried["gain"]["value"] < 0


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ([], "no posts to try it on"),
        (["frame"], "“frame” is no question"),
        (["--first", "maybe=So."], "“maybe” is no answer"),
        (["--first", "for="], "Write a sentence for “for”"),
        (["--first", "So."], "names no value"),
    ],
)
def test_a_faulty_try_is_refused(project, flags, cause):
    with pytest.raises(CommandError, match=cause):
        try_wording(project, *flags)


@pytest.mark.slow
def test_an_early_run_says_briefly_what_to_do(project):
    def cause():
        request_run(project, "owner")
        with pytest.raises(Refusal) as refusal:
            finish_jobs(run_jobs(project))
        return str(refusal.value)

    add_posts(project, debate_texts(6), is_test=False)
    assert cause() == TOO_EARLY


@pytest.mark.parametrize(
    ("key", "value"), [("stance", "for"), ("choice:frame", "cost"), ("tag:joy", "yes")]
)
def test_a_tried_wording_is_kept_and_nothing_else_changes(db, client_of, key, value):
    project = make_project(**CODEBOOK, tags={"joy": HATE, "fear": ""})
    client = client_of(make_member(project, "owner", Role.ADMIN))
    [post] = add_posts(project, debate_texts(1))
    add_labels(project, "ann", post, {"choice:relevant": "yes", key: value})
    project.refresh_from_db()
    before, sentences = scheme_text(project), find_worded(project, key).sentences
    values = [
        TriedValue(value=name, sentence=it, posts=0, most=[], least=[])
        for name, it in {**sentences, value: LOVE}.items()
    ]
    wordings = [Wording(values=values, macro_f1=None)]
    tried = TriedWordings(question=key, posts=1, labelled=0, wordings=wordings, gain=None)
    job = project.jobs.create(
        kind="try_wordings", status="done", arguments={"question": key}, result=tried.model_dump()
    )
    page = reverse("learning:tried_wording", args=[project.slug, job.pk])

    text = client.get(page).text
    address, form = re.search(r'action="([^"]+)" class="actions">(.*?)</form>', text).groups()
    data = {name: unescape(it) for name, it in re.findall('name="(.*?)" value="(.*?)"', form)}
    assert "Does this change what the answers mean?" in client.post(address, data).text
    client.post(address, data | {"meaning": "same"})
    project.refresh_from_db()
    assert scheme_text(project) == before.replace(sentences[value], LOVE) != before
    assert "Put this wording" not in client.get(page).text
