"""Making a plan's calls, within the cap. Only workers and commands import this."""

import time
from collections import Counter, deque
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from dataclasses import dataclass, replace

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from annotator.core.jobs.running import Progress
from annotator.learning.llm.client import CallOutcome, Client
from annotator.learning.llm.models import CallFault, Consent, Reply
from annotator.learning.llm.planning import Call, CallPlan
from ml.refusal import Refusal

TRIES = 4
FIRST_WAIT = 2.0  # seconds; it doubles with each try
MOST_FAILURES = 20  # in a row, after which more calls would only waste money
MOST_PAUSES = 10  # in a row, of up to a minute each: the quota is then not one for the minute
STAGE = "Asking the language model"


@dataclass(frozen=True)
class _Attempt:
    call: Call
    limit: int  # of tokens
    tries: int = 1


class Sender:
    """Calls go out a few at a time, and each reply is stored as soon as it arrives."""

    def __init__(self, plan: CallPlan, progress: Progress) -> None:
        self.plan, self.progress, self.client = plan, progress, Client(plan.endpoint)
        self.consent = Consent.objects.filter(project=plan.project)
        self.post_ids, self.reached = plan.post_ids(), set[int]()
        # A job that is started again goes on where it was.
        self.fresh = plan.new_calls(self._read_calls(), progress.job.created_at)
        self.unread = len(self.post_ids) * len(plan.prompts)
        self.taken = self.done = self.answered = self.failures = self.pauses = 0
        self.again: deque[_Attempt] = deque()
        self.flying: dict[Future[CallOutcome], _Attempt] = {}
        self.resume_at = 0.0

    @property
    def total(self) -> int:
        """At most, since the posts that are still to come may have replies."""
        return self.taken + self.unread

    def send(self) -> bool:
        """Says whether every call was made before the cap was reached."""
        with self.client.api, ThreadPoolExecutor(settings.LLM_PARALLEL) as pool:
            try:
                while self._launch(pool) or self.flying:
                    self.progress.report(STAGE, self.done, self.total)
                    if not self.flying:
                        time.sleep(min(max(self.resume_at - time.monotonic(), 0), 0.5))
                    for future in wait(self.flying, 0.5, FIRST_COMPLETED).done:
                        self._check(*self._settle(future))
            finally:
                for future in as_completed(list(self.flying)):  # they are paid for
                    self._settle(future)
        return not self.again

    def _read_calls(self) -> Iterator[Call]:
        for call in self.plan.calls(self.post_ids):
            self.reached.add(call.post.pk)
            self.unread -= 1
            yield call

    def _launch(self, pool: ThreadPoolExecutor) -> bool:
        """Says whether there is more that may be sent."""
        # Calls go alone until it is known what the server and the model need, and after a pause.
        is_known = self.client.has_replied and self.done
        room = settings.LLM_PARALLEL if is_known and not self.pauses else 1
        while len(self.flying) < room:
            if not self.again:
                if not (call := next(self.fresh, None)):
                    return False
                self.again.append(_Attempt(call, self.client.limit))
                self.taken += 1
            if time.monotonic() < self.resume_at:
                break
            if not self._reserve():
                return False
            attempt = self.again.popleft()
            asked = attempt.call.messages, attempt.call.prompt.values, attempt.limit
            self.flying[pool.submit(self.client.ask, *asked)] = attempt
        return True

    def _reserve(self) -> bool:
        """A call is counted before it leaves, so not even a crash can lead past the cap."""
        with transaction.atomic():
            self.progress.confirm()
            return bool(self.consent.filter(calls__lt=F("cap")).update(calls=F("calls") + 1))

    def _settle(self, future: Future[CallOutcome]) -> tuple[Call, CallOutcome]:
        attempt, outcome = self.flying.pop(future), future.result()
        if retry := self._retry(attempt, outcome):
            self.again.append(retry)
        else:
            self.done += 1
        if not outcome.fault:
            self.answered += 1
            self.client.limit = max(self.client.limit, attempt.limit)
        self._store(attempt, outcome, is_final=not retry)
        return attempt.call, outcome

    def _retry(self, attempt: _Attempt, outcome: CallOutcome) -> _Attempt | None:
        now = time.monotonic()
        if outcome.fault == CallFault.RATE_LIMIT:  # which is no fault of this call
            self.pauses += now >= self.resume_at
            pause = outcome.wait or min(4 * FIRST_WAIT * 2**self.pauses, 60)
            self.resume_at = max(self.resume_at, now + pause)
            return attempt
        self.pauses *= now < self.resume_at
        if outcome.fault == CallFault.OPTION:
            return attempt
        if outcome.fault == CallFault.CUT_OFF and attempt.limit < settings.LLM_MAX_TOKENS:
            return replace(attempt, limit=settings.LLM_MAX_TOKENS)
        if outcome.fault in (CallFault.TIMEOUT, CallFault.SERVER) and attempt.tries < TRIES:
            pause = outcome.wait or FIRST_WAIT * 2 ** (attempt.tries - 1)
            self.resume_at = max(self.resume_at, now + pause)
            return replace(attempt, tries=attempt.tries + 1)
        return None

    def _check(self, call: Call, outcome: CallOutcome) -> None:
        """Refuse to go on where that is of no use."""
        if not (fault := outcome.fault):
            self.failures = 0
            return
        # That a filter still stops the same posts says nothing about the set-up.
        is_known = fault == call.earlier_fault and fault in (CallFault.REJECTED, CallFault.REFUSED)
        self.failures += not (is_known or fault == CallFault.RATE_LIMIT)
        cause = f"{fault.label}. {outcome.detail}".strip()
        if outcome.is_fatal or self.pauses > MOST_PAUSES:
            raise Refusal(cause)
        if self.failures >= MOST_FAILURES:
            raise Refusal(f"{MOST_FAILURES} calls in a row gave no answer. {cause}")

    @transaction.atomic
    def _store(self, attempt: _Attempt, outcome: CallOutcome, *, is_final: bool) -> None:
        if not (consent := self.consent.select_for_update().first()):
            return  # the project was deleted
        if is_final:
            fields = {
                "value": outcome.value,
                "probability": outcome.probability,
                "fault": outcome.fault or "",
                "max_tokens": attempt.limit,
                "asked_at": timezone.now(),
            }
            Reply.objects.update_or_create(
                project=self.plan.project, digest=attempt.call.digest, defaults=fields
            )
        if fault := outcome.fault:
            counts = Counter(consent.faults) + Counter([fault.value])
            last = f"{fault.label}. {outcome.detail}".strip()
            self.consent.update(faults=counts, last_fault=last)
