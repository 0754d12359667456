"""Which jobs are due in a project. Nothing here reads a database or a clock."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from ml.models.registry import FEWEST_TAUGHT, TAUGHT_ON

# While posts are still being predicted, the packs are this old at most.
PACK_EVERY_SECONDS = 300


class Due(Enum):
    AIM = auto()
    RUN = auto()
    SAME_RUN = auto()  # with the models that the live one was forced to use, if it was
    PREDICT = auto()
    PACK = auto()
    READ = auto()
    ASK_BORROWED = auto()


@dataclass(frozen=True)
class Marks:
    """The fields of a `Schedule` row that `plan` both reads and moves on. The row explains each."""

    revision: int = 0
    parsed_posts: int = 0
    labels_version: int = 0
    reading_stamp: str = ""
    has_doubts: bool = False
    finished_posts: int = 0
    aimed_posts: int = 0
    scheme_json: object = None
    needs_reading: bool = False
    milestone: int | None = None
    renewed_annotation: int | None = None


@dataclass(frozen=True)
class Reading:
    """How far the slow models have read the posts that a run uses."""

    labelled: int  # training posts, read or not
    taught: int  # how many are read of the `teaching` posts
    teaching: int  # the posts that the fast model is taught on
    has_labelled: bool
    has_labelled_test: bool
    has_test_sample: bool
    has_random_sample: bool


@dataclass(frozen=True)
class Facts:
    marks: Marks
    # How the project stands now. Each of these has its mark of the same name.
    revision: int
    parsed_posts: int
    labels_version: int
    reading_stamp: str
    has_doubts: bool
    finished_posts: int
    scheme_json: object

    retrain_every: int  # finished posts; 0 is off
    is_drawn_by_lot: bool = False
    is_trained: bool = False
    is_run_waiting: bool = False
    is_run_going: bool = False
    # No run was ever asked for, or the last one lacked read posts, or had other encoders.
    could_run_better: bool = False
    # The live run's last annotation, if it was scored on posts that its slow model had not read.
    half_scored_annotation: int | None = None
    is_predicting: bool = False
    is_being_packed: bool = False  # the live run is on its way to its first whole pack
    needs_packing: bool = False
    seconds_since_packing: float = float("inf")
    can_ask_borrowed: bool = False  # another project's model has new posts to answer
    can_read: bool = True  # a worker is free for it, and nothing holds it up
    reading: Reading | None = None  # it takes a while to count, so only if `awaits_reading`

    @property
    def awaits_reading(self) -> bool:
        """Whether a run may be due that depends on how far the reading is."""
        is_training = self.is_run_waiting or self.is_run_going
        is_wanted = self.could_run_better and self.retrain_every > 0
        return not is_training and (is_wanted or self.half_scored_annotation is not None)


@dataclass(frozen=True)
class Plan:
    jobs: list[Due]
    marks: Marks  # to be stored once the jobs are asked for
    posts_to_wait: int | None  # how many more can be finished before they make a job due


def plan(facts: Facts) -> Plan:
    if facts.is_predicting:  # planning again for each few new posts would take most of the time
        facts = replace(facts, parsed_posts=facts.marks.parsed_posts)
    marks, jobs = _caught_up(facts), list[Due]()
    if _posts_to_aim(facts, marks) == 0:
        marks = replace(marks, aimed_posts=facts.finished_posts)
        jobs.append(Due.AIM)
    if _has_more_to_learn(facts, marks):
        jobs.append(Due.RUN)
    elif (reading := facts.reading) and facts.awaits_reading and reading.has_labelled:
        half_scored = facts.half_scored_annotation
        if (milestone := _milestone(facts, reading)) not in (None, marks.milestone):
            marks = replace(marks, milestone=milestone)
            jobs.append(Due.RUN)
        elif half_scored not in (None, marks.renewed_annotation) and reading.has_labelled_test:
            marks = replace(marks, renewed_annotation=half_scored)
            jobs.append(Due.SAME_RUN)
    if Due.RUN in jobs or Due.SAME_RUN in jobs:
        marks = replace(marks, finished_posts=facts.finished_posts, scheme_json=facts.scheme_json)
    if facts.is_trained and _has_changed(facts):
        jobs.append(Due.PREDICT)
    is_predicting = facts.is_predicting or Due.PREDICT in jobs
    is_pack_old = facts.seconds_since_packing >= PACK_EVERY_SECONDS
    if facts.needs_packing and (is_pack_old or not is_predicting):
        jobs.append(Due.PACK)
    if marks.needs_reading and facts.can_read:
        jobs.append(Due.READ)
    if facts.can_ask_borrowed:
        jobs.append(Due.ASK_BORROWED)
    waits = _posts_to_aim(facts, marks), _posts_to_run(facts, marks)
    return Plan(jobs, marks, min((it for it in waits if it is not None), default=None))


def _caught_up(facts: Facts) -> Marks:
    """The marks of the project as it stands, before any job is asked for."""
    then = facts.marks
    is_new_reading = facts.reading_stamp != then.reading_stamp
    has_new_needs = (facts.labels_version, facts.has_doubts) != (
        then.labels_version,
        then.has_doubts,
    )
    return Marks(
        revision=facts.revision,
        parsed_posts=facts.parsed_posts,
        labels_version=facts.labels_version,
        reading_stamp=facts.reading_stamp,
        has_doubts=facts.has_doubts,
        # A new question or a larger overlap reopens posts. The count goes on from there.
        finished_posts=min(facts.finished_posts, then.finished_posts),
        aimed_posts=min(facts.finished_posts, then.aimed_posts),
        scheme_json=then.scheme_json,
        needs_reading=then.needs_reading or is_new_reading or has_new_needs or _has_changed(facts),
        milestone=None if is_new_reading else then.milestone,
        renewed_annotation=None if is_new_reading else then.renewed_annotation,
    )


def _has_changed(facts: Facts) -> bool:
    """Whether predictions may have gone stale under one and the same run."""
    return (facts.revision, facts.parsed_posts) != (facts.marks.revision, facts.marks.parsed_posts)


def _posts_to_aim(facts: Facts, marks: Marks) -> int | None:
    if not (facts.retrain_every and facts.is_drawn_by_lot and facts.is_trained):
        return None
    return max(marks.aimed_posts + facts.retrain_every - facts.finished_posts, 0)


def _posts_to_run(facts: Facts, marks: Marks) -> int | None:
    """An estimate needs one run's predictions for every post. In a large corpus, new labels would
    start run after run before any had got that far, so they wait for it.
    """
    if not facts.retrain_every or (facts.is_drawn_by_lot and facts.is_being_packed):
        return None
    return max(marks.finished_posts + facts.retrain_every - facts.finished_posts, 0)


def _has_more_to_learn(facts: Facts, marks: Marks) -> bool:
    """Never while a run is going, so that its predictions come before the next one."""
    if not facts.retrain_every or facts.is_run_going:
        return False
    has_new_questions = facts.is_trained and facts.scheme_json != marks.scheme_json
    return has_new_questions or _posts_to_run(facts, marks) == 0


def _milestone(facts: Facts, reading: Reading) -> int | None:
    """A count of the steps that are each worth a better run, or None if none is of use yet.

    The steps are: more labelled posts are read, one of the samples is, or the fast model has twice
    as many posts to learn from.
    """
    can_teach = reading.taught >= max(min(FEWEST_TAUGHT, reading.teaching), 1)
    if not (facts.retrain_every and facts.could_run_better and (reading.labelled or can_teach)):
        return None
    is_all_taught = reading.taught == reading.teaching
    doublings = ((TAUGHT_ON if is_all_taught else reading.taught) // FEWEST_TAUGHT).bit_length()
    samples = reading.has_test_sample + reading.has_labelled_test + reading.has_random_sample
    return reading.labelled // facts.retrain_every + doublings + is_all_taught + samples
