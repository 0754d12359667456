"""Money and dead ends: filters, restarts, limits of tokens and quotas."""

import signal
import threading
from datetime import timedelta

import pytest
from django.core.management import CommandError
from django.utils import timezone

from annotator.core.jobs.inline import finish_jobs
from annotator.learning.llm import planning, sending
from annotator.learning.llm.planning import CallPlan, Choices
from annotator.learning.llm.tasks import asking_jobs, start_asking
from annotator.learning.outside import storing
from annotator.learning.outside.models import OutsideAnswer
from tests.factories import make_project
from tests.learning.corpora import label_from_file, store_posts
from tests.learning.outside.conftest import column, stored
from tests.learning.outside.endpoint import completion, error, mock_endpoint
from tests.learning.outside.test_language_model import ask, number_of


@pytest.fixture
def project(db):
    return make_project(topics=None, tags={"anger": ""})


@pytest.fixture
def posts(project):
    return store_posts(project, 30)


@pytest.fixture
def server(settings, monkeypatch, posts):
    monkeypatch.setattr(sending, "FIRST_WAIT", 0)
    with mock_endpoint(settings) as server:
        yield server


def ask_stance(project, cap=1000, *options):
    return ask(project, cap, "--question", "stance", *options)


def sizes(project):
    return {it.name: it.answers.count() for it in project.outside_models.all()}


@pytest.mark.parametrize("status", [400, 403])
def test_posts_that_a_filter_rejects_hold_up_no_others(project, server, status):
    order = CallPlan(project, Choices()).post_ids()
    first = {int(it.key[1:]) for it in project.posts.filter(pk__in=order[:22])}
    server.respond = lambda it: error(status) if number_of(it) in first else completion("for")
    with pytest.raises(CommandError, match="20 calls in a row"):
        ask_stance(project)
    assert "answered 8 of 30" in ask_stance(project)
    assert "answered 0 of 22" in ask_stance(project)


def test_a_reply_is_stored_while_a_slower_one_is_awaited(project, server, monkeypatch):
    enough, store, waited = threading.Event(), sending.Sender._store, []

    def respond(request):
        if [request["messages"]] == [it["messages"] for it in server.requests[1:2]]:
            waited.append(enough.wait(5))
        return completion("for")

    def noting(*arguments, **options):
        store(*arguments, **options)
        if project.llm_replies.count() == 10:
            enough.set()

    server.respond = respond
    monkeypatch.setattr(sending.Sender, "_store", noting)
    ask_stance(project)
    assert waited == [True]


def test_a_restart_of_ask_again_repeats_no_call(project, server, monkeypatch):
    server.respond = lambda it: completion("Hm." if number_of(it) < 10 else "for")
    ask_stance(project)
    plan = CallPlan(project, Choices(ask_again=True))
    start_asking(plan, plan.consent, 1000)
    reserve = sending.Sender._reserve

    def interrupted(sender):
        if sender.done >= 5:
            raise KeyboardInterrupt
        return reserve(sender)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(sending.Sender, "_reserve", interrupted)
        finish_jobs(asking_jobs(project))
    finish_jobs(asking_jobs(project))
    assert sorted(map(number_of, server.requests[30:])) == list(range(10))


def test_a_second_question_keeps_the_first(project, server):
    ask_stance(project)
    server.respond = lambda _: completion("yes")
    for _ in range(2):
        ask(project, 1000, "--question", "anger")
    prompt = project.outside_models.get().prompt
    assert (len(stored(project)), prompt.count("[stance]"), prompt.count("[tag:anger]")) == (
        60,
        1,
        1,
    )


def test_a_trial_of_a_prompt_stands_beside_the_whole(project, posts, server, tmp_path):
    label_from_file(project, posts[:5], "for")
    ask_stance(project)
    (prompt := tmp_path / "prompt.txt").write_text("Mind the irony. $question $values")
    server.respond = lambda _: completion("against")
    ask_stance(project, 1000, "--prompt", str(prompt), "--only-labelled")
    assert sizes(project) == {"mock-1": 30, "mock-1 (trial)": 5}
    ask_stance(project)
    assert (sizes(project), len(server.requests)) == ({"mock-1": 30}, 60)
    assert set(stored(project).values()) == {("against", None)}


def test_a_thinking_model_gets_room_and_never_goes_without_a_limit(project, server):
    def respond(request):
        if "max_tokens" in request:
            return error(400, "'max_tokens' is not supported. Use 'max_completion_tokens' instead.")
        if request["max_completion_tokens"] < 500:
            return 200, {"choices": [{"finish_reason": "length"}]}, {}
        return completion("Let me see.</think>for")

    server.respond = respond
    ask_stance(project)
    limits = [it.get("max_completion_tokens") for it in server.requests]
    assert (limits, len(stored(project))) == ([None, 40, *[4000] * 30], 30)


def test_a_server_that_takes_no_limit_is_sent_nothing_without_one(project, server):
    server.respond = lambda _: error(400, "Neither max_tokens nor max_completion_tokens is known.")
    with pytest.raises(CommandError, match="Neither"):
        ask_stance(project)
    assert all(it.keys() & {"max_tokens", "max_completion_tokens"} for it in server.requests)


def test_a_cut_off_reply_is_asked_again_once_it_may_be_longer(project, server, settings):
    settings.LLM_MAX_TOKENS = 40
    server.respond = lambda it: completion("for", "length" if it["max_tokens"] < 500 else "stop")
    ask_stance(project, 3)
    settings.LLM_MAX_TOKENS = 500
    assert "answered 30 of 30" in ask_stance(project)


def test_a_quota_for_the_minute_is_waited_for(project, server, monkeypatch):
    clock, made = [0.0], []
    monkeypatch.setattr(sending, "FIRST_WAIT", 2)

    class Time:
        def monotonic():
            return clock[0]

        def sleep(seconds):
            clock[0] += seconds

    def respond(_):
        made.append(clock[0] // 60)
        return completion("for") if made.count(made[-1]) <= 8 else error(429, "Slow down.")

    monkeypatch.setattr(sending, "time", Time)
    server.respond = respond
    assert "answered 30 of 30" in ask_stance(project, 55)


@pytest.mark.parametrize(("text", "calls"), [("Slow down.", 11), ("RequestsPerDayPerProject", 1)])
def test_a_quota_that_does_not_end_stops_the_job(project, server, text, calls):
    server.respond = lambda _: error(429, text)
    with pytest.raises(CommandError, match="slow down"):
        ask_stance(project)
    assert len(server.requests) == calls


def test_a_capped_job_reads_only_the_posts_that_it_asks_about(project, server, monkeypatch):
    read, message = set(), planning.post_message
    monkeypatch.setattr(planning, "post_message", lambda *it: read.add(it) or message(*it))
    ask_stance(project, 5)
    assert (len(stored(project)), len(read)) == (5, 6)


def test_the_rows_of_a_killed_import_are_erased(project, posts, imported):
    for name in ("gpt", "other"):
        half = project.outside_models.create(name=name)
        half.answers.create(post=posts[0], question=project.questions.first(), value="for")
    imported(column(["for"] * 3))
    storing.erase_abandoned()
    assert sizes(project) == {"other": 1, "gpt": 3}  # it may still be at work
    project.outside_models.update(created_at=timezone.now() - timedelta(minutes=2))
    storing.erase_abandoned()
    assert (sizes(project), OutsideAnswer.objects.count()) == ({"gpt": 3}, 3)


def test_a_terminated_import_leaves_no_rows(project, posts, imported, monkeypatch):
    monkeypatch.setattr(storing, "locked_queue", lambda _: signal.raise_signal(signal.SIGTERM))
    with pytest.raises(SystemExit):
        imported(column(["for"] * 3))
    assert not (sizes(project) or OutsideAnswer.objects.exists())
