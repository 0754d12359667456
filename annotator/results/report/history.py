"""What the report says of the rounds, and of how the codebook came to be."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.utils.text import get_text_list

from annotator.agreement.rounds import RoundResult, round_results
from annotator.core.pages.wording import counted
from annotator.labelling.history import has_main_answers
from annotator.labelling.recoding import awaiting_recoding
from annotator.labelling.versions import Version, list_versions
from annotator.projects.models import Project
from annotator.results.report.works import KRIPPENDORFF
from ml.figure import Figure


@dataclass(frozen=True)
class History:
    rounds: list[RoundResult]
    versions: list[Version]
    waiting: int  # posts that have yet to be recoded
    has_main_answers: bool

    @property
    def is_eventful(self) -> bool:
        has_rounds = any(it.round.number for it in self.rounds)
        return has_rounds or len(self.versions) > 1 or bool(self.versions[0].recodings)

    def sentences(self) -> Iterator[str]:
        labelled = [it for it in self.rounds if it.posts]
        if pilots := [it for it in labelled if it.round.is_pilot]:
            yield (
                f"We tested the codebook in {counted(len(pilots), 'pilot')}, "
                f"by Krippendorff’s α ({KRIPPENDORFF})."
            )
            yield from map(self._pilot, pilots)
            rest = ", and of the annotation counts and the agreement below" * self.has_main_answers
            yield f"Pilot answers were left out of the estimates{rest}."
        if len(others := [it for it in labelled if not it.round.is_pilot]) > 1:
            parts = [f"“{it.round.name}” ({counted(it.posts, 'post')})" for it in others]
            yield f"The coding had the rounds {get_text_list(parts, 'and')}."
        for version in self.versions:
            yield from _revision(version)
        if any(it.post_count for version in self.versions for it in version.recodings):
            left = f"{self.waiting:,} of them had yet to be" if self.waiting else ""
            yield (
                "Outside the pilots, such posts were put back in the queue, to be labelled without "
                f"the earlier answers being shown{'; ' * bool(left)}{left}."
            )
        if self.is_eventful and self.has_main_answers:
            yield "Agreement is that of the answers that stand under the final codebook."

    def _pilot(self, pilot: RoundResult) -> str:
        version = f" under version {' to '.join(map(str, pilot.versions))}" * (
            len(self.versions) > 1
        )
        figures = get_text_list(
            [
                agreement_words(it.alpha, it.noun, it.is_ordered)
                for it in pilot.groups
                if it.verdict
            ],
            "and",
        )
        return (
            f"In “{pilot.round.name}”, {counted(len(pilot.work), 'annotator')} labelled "
            f"{counted(pilot.posts, 'post')}{version}, and α was {figures or 'undefined'}."
        )


def gather_history(project: Project) -> History:
    """It quotes no post."""
    versions = list_versions(project, with_posts=False)
    rounds = round_results(project)
    return History(rounds, versions, awaiting_recoding(project), has_main_answers(project))


def agreement_words(figure: Figure, noun: str, is_ordinal: bool) -> str:
    """A coefficient as the methods give it, for a pilot and for the whole study."""
    bounds = "" if figure.low is None else f"95% interval {figure.low:.2f} to {figure.high:.2f}, "
    kind = "ordinal, " * is_ordinal
    return f"{figure.value:.2f} on {noun} questions ({kind}{bounds}n = {figure.n:,})"


def _revision(version: Version) -> Iterator[str]:
    subjects = get_text_list([it.subject for it in version.differences], "and")
    revised = get_text_list([it.summary for it in version.recodings if it.is_revision], "and")
    if subjects:
        outcome = f"we set aside {revised}" if revised else "we kept the earlier answers"
        yield f"Version {version.number} of the codebook changed {subjects}, and {outcome}."
    for recoding in version.recodings:
        if (recoding.post_count or recoding.pilot_post_count) and not (
            recoding.is_revision and subjects
        ):
            yield f"Under version {version.number}, we set aside {recoding.summary}."
