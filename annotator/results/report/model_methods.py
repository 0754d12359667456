"""What a methods paragraph says of the models, ours and outside ones."""

from collections.abc import Iterator

from django.utils.text import get_text_list

from annotator.core.pages.wording import counted
from annotator.labelling.models import Annotation, Purpose
from annotator.learning.models import Run
from annotator.learning.runs.outdated import outdated_reasons
from annotator.learning.sections.outside import outside_section
from annotator.learning.sections.scores import basis_of
from annotator.learning.templatetags.scores import with_interval
from annotator.projects.models import Project
from annotator.results.report.facts import Facts
from ml.models.registry import cited_works, describe_system
from ml.models.threads import CITATION as THREADS
from ml.questions import name_of
from ml.runs.report import TEST


def model_sentences(facts: Facts, run: Run) -> Iterator[str]:
    """Only what is true of this run, whatever has changed since."""
    if run.test_posts:
        how = "by the data’s own split" if facts.has_split else "at random, by a hash of their text"
        how += ", a whole thread at a time" * (facts.is_split_by_thread and not facts.has_split)
        yield (
            f"Test posts were set aside {how}. The labels of "
            f"{counted(run.test_posts, 'such post')} "
            "played no part in training or in the choice of model."
        )
    if pilot := _training_pilot(run):
        yield f"The training labels included those of the pilot “{pilot}”."
    if run.excluded_ids:
        yield f"The work of {counted(len(run.excluded_ids), 'annotator')} was left out of training."
    for group, it in run.report.groups.items():
        # The chosen model may have left some posts to a faster one.
        name = (
            it.model
            if it.model.startswith(it.choice.model) and " " not in it.model
            else it.choice.model
        )
        described = filter(
            None, dict.fromkeys([describe_system(name), *cited_works(name, run.settings)])
        )
        picked = (
            "we used" if it.choice.forced or not it.training_posts else "cross-validation chose"
        )
        asked = f"“{name_of(group)}”" if name_of(group) else f"{group} questions"
        yield (
            f"For {asked}, {picked} the model {name} ({'; '.join(described)}), "
            f"trained on {counted(it.training_posts, 'post')}."
        )
        if it.score.value is not None:
            whole = f"The {it.metric} of {it.model} ({describe_system(it.model)})"
            whose = f"Its {it.metric}" if name == it.model else whole.removesuffix(" ()")
            is_flattered = it.basis != TEST and not it.choice.forced
            caveat = ", which can be optimistic because cross-validation also chose the model"
            yield f"{whose} was {with_interval(it.score)} {basis_of(it)}{caveat * is_flattered}."
    uses_context = any(
        THREADS in cited_works(it.choice.model, run.settings) for it in run.report.groups.values()
    )
    context = ["its author"] * facts.has_authors
    context += ["its parent’s words", "who replies to whom"] * facts.has_replies
    if uses_context and context:
        yield f"A post’s context was {get_text_list(context, 'and')}."
    clusters = {f"{name}s" for it in run.report.groups.values() for name in it.clustered_by}
    resampled = get_text_list(["posts", *sorted(clusters)], "and")
    yield f"Intervals of scores come from a bootstrap over {resampled} (seed {run.seed})."
    if reasons := outdated_reasons(run):
        yield f"That training run is out of date. {' '.join(reasons)}"


def _training_pilot(run: Run) -> str:
    """The name of the last pilot that the run knew, if it could learn from its answers."""
    pilots = run.project.rounds.filter(is_pilot=True, started_at__lte=run.started_at)
    if not (pilot := pilots.order_by("number").last()):
        return ""
    seen = Annotation.objects.visible(run.project).filter(pk__lte=run.last_annotation)
    standing = seen.filter(round=pilot.number, purpose=Purpose.PILOT, answers__is_outdated=False)
    return pilot.name if standing.exists() else ""


def outside_sentences(project: Project) -> Iterator[str]:
    if not (section := outside_section(project)):
        return
    named = [
        f"“{it.name}” ({it.origin}; {counted(it.post_count, 'post')})" for it in section.models
    ]
    yield (
        f"We had outside predictions from {get_text_list(named, 'and')}, which never counted as "
        "labels. Where the training labels showed that they help, a logistic regression stacked "
        "them with any model of ours, out of fold."
    )
    unused = {it.name for group in section.groups for it in group.outside if it.follows_sample}
    if unused:
        yield (
            f"Estimates left out {get_text_list([f'“{it}”' for it in sorted(unused)], 'and')} "
            "where its coverage of the sample differed from that of the corpus."
        )
