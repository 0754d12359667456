"""Making a plan's calls, within the cap. Only workers and commands import this."""

import time
from collections import Counter, deque
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from django.conf import settings
from django.db import transaction
from django.db.models import F

from annotator.core.jobs.running import Progress
from annotator.learning.llm.client import CallOutcome, Client
from annotator.learning.llm.models import CallFault, Consent, Reply
from annotator.learning.llm.planning import Call, CallPlan
from ml.refusal import Refusal

TRIES = 4
FIRST_WAIT = 2.0  # seconds; it doubles with each try
MOST_FAILURES = 20  # in a row, after which more calls would only waste money
PASSING = (CallFault.RATE_LIMIT, CallFault.TIMEOUT, CallFault.SERVER, CallFault.OPTION)
STAGE = "Asking the language model"


class Sender:
    """Calls go out a few at a time. Their replies are stored before the next ones leave."""

    def __init__(self, plan: CallPlan, progress: Progress) -> None:
        self.plan, self.progress, self.client = plan, progress, Client(plan.endpoint)
        self.consent = Consent.objects.filter(project=plan.project)
        self.total, self.done, self.answered = sum(1 for _ in plan.new_calls()), 0, 0
        self.again: deque[Call] = deque()
        self.tries: Counter[str] = Counter()
        self.failures = 0

    def send(self) -> None:
        """Until every call is made, or the cap is reached."""
        fresh = self.plan.new_calls()
        with self.client.api, ThreadPoolExecutor(settings.LLM_PARALLEL) as pool:
            while True:
                self.progress.report(STAGE, self.done, self.total)
                # The first call goes alone, to learn which options the server takes.
                size = settings.LLM_PARALLEL if self.done else 1
                calls = [self.again.popleft() for _ in range(min(size, len(self.again)))]
                calls += islice(fresh, size - len(calls))
                if not (calls := [call for call in calls if self._reserve()]):
                    return
                outcomes = pool.map(
                    lambda it: self.client.ask(it.messages, it.prompt.values), calls
                )
                self._settle(list(zip(calls, outcomes, strict=True)))

    def _reserve(self) -> bool:
        """A call is counted before it leaves, so not even a crash can lead past the cap."""
        with transaction.atomic():
            self.progress.confirm()
            return bool(self.consent.filter(calls__lt=F("cap")).update(calls=F("calls") + 1))

    def _settle(self, results: list[tuple[Call, CallOutcome]]) -> None:
        self._store(results)
        wait = 0.0
        for call, outcome in results:
            self.failures = self.failures + 1 if outcome.fault else 0
            if outcome.fault and (outcome.is_fatal or self.failures >= MOST_FAILURES):
                run = "" if outcome.is_fatal else f"{MOST_FAILURES} calls in a row gave no answer. "
                raise Refusal(f"{run}{outcome.fault.label}. {outcome.detail}".strip())
            if outcome.fault in PASSING and outcome.fault != CallFault.OPTION:
                self.tries[call.digest] += 1
                wait = max(wait, outcome.wait or FIRST_WAIT * 2 ** (self.tries[call.digest] - 1))
            if outcome.fault in PASSING and self.tries[call.digest] < TRIES:
                self.again.append(call)
            else:
                self.done += 1
                self.answered += not outcome.fault
        until = time.monotonic() + wait
        while (left := until - time.monotonic()) > 0:
            self.progress.report(STAGE, self.done, self.total)
            time.sleep(min(left, 0.5))

    @transaction.atomic
    def _store(self, results: list[tuple[Call, CallOutcome]]) -> None:
        project = self.plan.project
        Reply.objects.bulk_create(
            [
                Reply(
                    project=project, digest=call.digest, value=it.value, probability=it.probability
                )
                for call, it in results
                if it.fault not in (*PASSING, CallFault.REJECTED)  # then the model never replied
            ],
            update_conflicts=True,
            unique_fields=["project", "digest"],
            update_fields=["value", "probability"],
        )
        if faults := [(it.fault, it.detail) for _, it in results if it.fault]:
            counts = Counter(self.consent.select_for_update().get().faults)
            counts.update(fault.value for fault, _ in faults)
            fault, detail = faults[-1]
            self.consent.update(faults=counts, last_fault=f"{fault.label}. {detail}".strip())
