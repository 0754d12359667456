"""What the overview tells each member to do next."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from django.template.defaultfilters import pluralize

from annotator.agreement.disputes import open_disputes
from annotator.agreement.rounds import Advice, RoundResult, running_pilot
from annotator.core.pages.wording import counted
from annotator.labelling.progress import ProjectProgress, is_importing, own_count
from annotator.labelling.recoding import awaiting_recoding
from annotator.projects.models import Annotator
from annotator.setup.curation import CURATE
from annotator.setup.notes import unseen_replies

MANY_DISPUTES = 10  # posts without a label, which are worth breaking off the labelling for


@dataclass(frozen=True)
class Step:
    route: str
    action: str
    reason: str
    number: int | None = None  # of a round, if the route takes one


UPLOAD = Step("files:files", "Upload posts", "CSV, Excel and JSON Lines all work.")
FOLLOW = Step("files:files", "Follow the import", "The posts show here once all are in.")
EXPLORE = Step(
    "setup:explore", "Read the posts", "See what they say, and then what to ask of them."
)
DRAFT = Step("setup:first_codebook", "Write the codebook", "A ready one can give you a start.")
GUIDE = Step("setup:guidelines", "Write the guidelines", "Annotators have them one key away.")
INVITE = Step("setup:team", "Invite annotators", "Each gets a link. No mail server is needed.")
TIDY = Step(
    "setup:topic_suggestions",
    "Tidy the topics",
    "Hide the ones that nobody takes a side on, and merge synonyms.",
)
CHECK = Step("agreement:dashboard", "Check the agreement", "See how far the annotators agree.")
READ = Step("results:results", "See the results", "Who stands where, and how sure that is.")
TRAIN = Step("learning:scores", "Train a model", "It learns from the labels so far.")
REPORT = Step(
    "results:paper", "Write it up", "A methods paragraph for your paper, and a file for reviewers."
)
PILOT = Step(
    "setup:new_pilot",
    "Run a pilot",
    "Everyone labels the same few posts, and you see whether the codebook is reliable.",
)
AFTER_A_PILOT = {
    Advice.REVISE: Step("setup:guidelines", "Revise the codebook", "Say what the team agreed on."),
    Advice.PILOT_AGAIN: Step("setup:new_pilot", "Pilot again", "It takes fresh posts."),
    Advice.START: Step(
        "setup:new_round", "Start the main coding", "Its answers give the estimate."
    ),
}


def next_steps(
    member: Annotator, progress: ProjectProgress, is_precise: bool = False
) -> Iterator[Step]:
    """The most pressing first. With `is_precise`, the answer needs no more labels."""
    project = member.project
    if not project.has_codebook:
        first = EXPLORE if progress.posts else FOLLOW if is_importing(project) else UPLOAD
        yield from (first, DRAFT) if member.is_admin else ()
        return
    if replies := unseen_replies(member).count():
        reason = f"{replies:,} of your notes {pluralize(replies, 'has,have')} a new one."
        yield Step("setup:notes", "Read the replies", reason)
    if member.is_reviewer and (notes := project.flags.filter(reply="").count()):
        reason = f"{notes:,} {pluralize(notes, 'is,are')} waiting for a reviewer."
        yield Step("setup:notes", "Answer the notes", reason)
    has_labels = project.annotations.exists()
    setting_up = _setting_up(member, progress, has_labels) if member.is_admin else {}
    yield from (step for step, is_pressing in setting_up.items() if is_pressing)
    if pilot := running_pilot(project):
        yield from pilot_steps(member, pilot)
        return
    if project.recodings.exists() and (waiting := awaiting_recoding(project)):
        reason = f"The queue starts with {counted(waiting, 'post')} whose answers were set aside."
        yield Step("labelling:label", "Recode", reason)
    settling = _settling(member) if member.is_reviewer and has_labels else {}
    yield from (step for step, is_pressing in settling.items() if is_pressing)
    labelling = list(_labelling(member, progress))
    finishing = [step for step, is_pressing in settling.items() if not is_pressing]
    finishing += _finishing(member, progress) if has_labels else []
    yield from finishing + labelling if is_precise else labelling + finishing
    yield from (step for step, is_pressing in setting_up.items() if not is_pressing)


def pilot_steps(member: Annotator, pilot: RoundResult, is_on_page: bool = False) -> Iterator[Step]:
    """While it is the current round. On its own page, the step does not lead there."""
    (advice, reason), number = pilot.advice, pilot.round.number
    label = Step(
        "labelling:label",
        "Label the pilot",
        f"Everyone gets the same {counted(pilot.round.post_count, 'post')}.",
    )
    has_started = any(it.annotator_id == member.pk for it in pilot.work)
    has_finished = any(it.annotator_id == member.pk for it in pilot.finishers)
    if not has_finished and (has_started or advice == Advice.WAIT or not member.is_reviewer):
        yield label
    if advice != Advice.WAIT and member.is_admin:
        # Revising starts from where people differed.
        step, is_elsewhere = AFTER_A_PILOT[advice], advice == Advice.REVISE and not is_on_page
        yield (
            Step("setup:round", step.action, reason, number)
            if is_elsewhere
            else replace(step, reason=reason)
        )
    if member.is_reviewer and not is_on_page:
        action = "Follow the pilot" if advice == Advice.WAIT else "Meet over the pilot"
        yield Step("setup:round", action, reason, number)
    if member.is_admin:
        yield from (step for other, step in AFTER_A_PILOT.items() if other != advice)


def _setting_up(admin: Annotator, progress: ProjectProgress, has_labels: bool) -> dict[Step, bool]:
    """What is left to set up, and whether it should come before labelling."""
    project, steps = admin.project, {}
    if not progress.posts:
        steps[FOLLOW if is_importing(project) else UPLOAD] = True
    if not project.guidelines:
        steps[GUIDE] = not has_labels
    if project.team_size < max(2, project.annotators_per_post):
        steps[INVITE] = project.is_short_of_people and not has_labels
    if progress.is_open and not has_labels and not project.round:
        steps[PILOT] = project.team_size > 1
    if project.has_topics and progress.is_open and not project.actions.filter(kind=CURATE).exists():
        steps[TIDY] = False
    return steps


def _settling(reviewer: Annotator) -> dict[Step, bool]:
    """The open disputes, and whether they should come before labelling."""
    if not (disputes := open_disputes(reviewer.project)):
        return {}
    reason = f"Annotators differ on {counted(len(disputes), 'post')}."
    step = Step("agreement:disputes", "Settle the disputes", reason)
    return {step: sum(it.deadlocks > 0 for it in disputes) >= MANY_DISPUTES}


def _labelling(member: Annotator, progress: ProjectProgress) -> Iterator[Step]:
    if not (progress.is_open and progress.unfinished):
        return
    begun = min(max(progress.labelled - progress.finished, 0), progress.unfinished)
    fresh = progress.unfinished - begun
    parts = {
        f"{counted(fresh, 'post')} {pluralize(fresh, 'has,have')} no label yet": fresh,
        f"{counted(begun, 'labelled post')} {pluralize(begun, 'needs,need')} another answer": begun,
    }
    reason = ", and ".join(words for words, count in parts.items() if count)
    action = "Go on labelling" if own_count(member) else "Start labelling"
    yield Step("labelling:label", action, f"{reason}.")


def _finishing(member: Annotator, progress: ProjectProgress) -> Iterator[Step]:
    if member.is_admin:
        yield READ
    if member.is_reviewer and progress.finished:
        yield CHECK
    if member.is_admin:
        yield REPORT if member.project.runs.filter(is_live=True).exists() else TRAIN
