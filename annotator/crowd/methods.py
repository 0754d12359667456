"""What the report says of the crowd. It counts people and names nobody."""

from collections.abc import Iterator

from annotator.crowd.models import ParticipantStage
from annotator.crowd.participants import work_records
from annotator.projects.models import Project


def crowd_sentences(project: Project) -> Iterator[str]:
    records = work_records(project)
    if not records:
        return
    stages = [record.stage for record in records]
    yield (
        f"Of the crowd participants who consented (n = {len(records):,}), "
        f"{stages.count(ParticipantStage.COMPLETED):,} completed the task."
    )
    if failed := stages.count(ParticipantStage.FAILED):
        yield f"Another {failed:,} did not pass the practice."
    if checks := sum(record.checks for record in records):
        yield (
            f"Check posts with known answers made up {checks:,} of the "
            f"{sum(record.posts for record in records):,} posts shown to them, and count in no "
            f"figure. They stopped {stages.count(ParticipantStage.PAUSED):,} of the participants."
        )
    if left_out := sum(record.excluded for record in records):
        yield (
            "Participants were screened for answering without reading, by a mixture model of their "
            "answers to check posts and their agreement with others. After that and any review, "
            f"the work of {left_out:,} is left out."
        )
