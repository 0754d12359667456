"""A project's answers in the order of time, and notices of those who have drifted."""

from pydantic import BaseModel, Field

from annotator.core.arrays import ids_of
from annotator.labelling.models import Reason
from annotator.projects.models import Project
from annotator.results.study import load_study
from ml.agreement.drift import Drift, find_drift
from ml.agreement.expected import Series, read_series
from ml.agreement.groups import group_noun
from ml.answers import Answers
from ml.study import Study


class DriftNotice(BaseModel):
    group: str = Field(description="Of questions, as in the agreement.")
    annotator: str
    annotator_id: int
    partner: str | None = Field(description="If nothing says which of two people has changed.")
    value: str | None = Field(description="Whose share has moved. Null if the agreement fell.")
    posts: int = Field(description="The annotator's, since the likeliest start of the change.")
    z: float = Field(description="The size of the change, in standard errors.")
    sentence: str


class DriftReport(BaseModel):
    notices: list[DriftNotice] = Field(description="The clearest first.")


def load_series(project: Project, study: Study) -> dict[str, Series]:
    """By group. Posts from another file, or that an admin has favoured, may differ in any way."""
    posts, labelled = study.posts, study.posts.holds(study.answers.answered_posts)
    favoured = dict(project.queue_rows.filter(stratum__gt=0).values_list("post", "stratum"))
    numbers: dict[tuple[int, int], int] = {}
    kinds = {
        pk: numbers.setdefault((source, favoured.get(pk, 0)), len(numbers))
        for pk, source in zip(
            posts.ids[labelled].tolist(), posts.sources[labelled].tolist(), strict=True
        )
    }
    groups = study.codebook.groups
    imported = ids_of(project.annotations.filter(reason=Reason.FILE).exclude(source=None), "id")
    return {it: read_series(study.answers, it, study.predictions, kinds, imported) for it in groups}


def drift_report(project: Project) -> DriftReport:
    study = load_study(project)
    found = find_drift(load_series(project, study))
    return DriftReport(notices=[describe_drift(study.answers, it) for it in found])


def describe_drift(answers: Answers, drift: Drift) -> DriftNotice:
    name, partner = answers.annotators[drift.person], answers.annotators.get(drift.partner or 0)
    value = None if drift.value is None else answers.codebook.values(drift.group)[drift.value]
    asked = group_noun(drift.group)
    if value is not None:
        change = f"{name} now gives “{value}” {'more' if drift.z > 0 else 'less'} often"
        change += f" than before, compared with {partner}" if partner else " than before"
    elif partner:
        change = f"{name} and {partner} agree less than before"
    else:
        change = f"{name} agrees less than before with the others or the model"
    sentence = f"{change}, in the {asked} answers on about the last {drift.posts:,} of their posts."
    return DriftNotice(
        group=drift.group,
        annotator=name,
        annotator_id=drift.person,
        partner=partner,
        value=value,
        posts=drift.posts,
        z=drift.z,
        sentence=sentence + " It is not clear yet which of them has changed." * bool(partner),
    )
