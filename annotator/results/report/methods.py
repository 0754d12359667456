"""A methods paragraph that says only what was done in this project."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from django.utils.text import get_text_list

from annotator import __version__
from annotator.core.pages.wording import counted
from annotator.corpus.languages import tagger_note
from annotator.crowd.methods import crowd_sentences
from annotator.files.imports.storing.summary import imported_parts
from annotator.learning.models import Run
from annotator.projects.models import Consensus, Project
from annotator.projects.questions import load_codebook
from annotator.results.report.facts import Facts, Overlap
from annotator.results.report.history import agreement_words, gather_history
from annotator.results.report.model_methods import model_sentences, outside_sentences
from annotator.results.report.works import (
    BENJAMINI,
    COHEN,
    CROSS_PREDICTION,
    DAWID_SKENE,
    HASAN,
    HOLM,
    KRIPPENDORFF,
    MANSKI,
    NEWCOMBE,
    PPI,
    TUNED_PPI,
    WILSON,
    WORKS,
    ZRNIC,
)
from annotator.results.sections.tables import SampleFacts, ShareRow
from ml.agreement.groups import GroupAgreement
from ml.estimates import differences
from ml.estimates.shares import Basis
from ml.questions import CHOICE, STANCE, TAG, TARGET, TOPIC, gate_words, kind_of, name_of
from ml.requests import Scope


@dataclass(frozen=True)
class Methods:
    paragraph: str
    references: list[str]

    @classmethod
    def citing(cls, parts: Iterable[str]) -> "Methods":
        paragraph = "\n\n".join(filter(None, parts))
        works = {cited: entry for cited, entry in WORKS.items() if cited in paragraph}
        for cited, entry in works.items():
            # A year needs its letter only beside another work of the same authors and year.
            if cited[-1].isalpha() and sum(it.startswith(cited[:-1]) for it in works) == 1:
                paragraph = paragraph.replace(cited, cited[:-1])
                works[cited] = entry.replace(cited[-5:], cited[-5:-1], 1)
        return cls(paragraph, list(works.values()))

    def followed_by(self, text: str) -> "Methods":
        more = self.citing([text])
        references = sorted({*self.references, *more.references})
        return Methods(f"{self.paragraph}\n\n{more.paragraph}", references)


def write_methods(
    project: Project,
    facts: Facts,
    agreement: Iterable[GroupAgreement],
    run: Run | None,
    shares: Sequence[ShareRow],
    samples: Mapping[str, SampleFacts],
    scope: Scope,
) -> Methods:
    """`samples` has each reported question's own, by key, and the commonest topic's."""
    first_phase = max((it.first_phase for it in samples.values()), default=0)
    parts = [
        _scheme(project, facts),
        gather_history(project).sentences(),
        [*_labelling(project, facts), *crowd_sentences(project), *_agreement(agreement)],
        [*(model_sentences(facts, run) if run else ()), *outside_sentences(project)],
        [*_samples(facts, samples), *_shares(facts, shares, first_phase, scope)],
    ]
    return Methods.citing(map(" ".join, parts))


def comparison_methods(correction: str) -> str:
    text = (
        "The interval and p-value of a difference between two groups come from the score method "
        f"({NEWCOMBE}), at each group’s effective sample size."
    )
    if correction == differences.NO_CORRECTION:
        return text
    cited = HOLM if correction == differences.HOLM else BENJAMINI
    return f"{text} The p-values of a column’s pairs were corrected for their number ({cited})."


def _scheme(project: Project, facts: Facts) -> Iterator[str]:
    codebook = load_codebook(project)
    targets, tags = codebook.names(TARGET), codebook.names(TAG)
    asked = {
        f"its stance ({get_text_list(list(codebook.values(STANCE)))})": codebook.asks(STANCE),
        "its stance on each of its key topics": codebook.has_topics,
        f"its stance on {get_text_list(targets, 'and')}": targets,
        f"{counted(len(tags), 'tag')} ({', '.join(tags)})": tags,
    } | {f"“{it.name}” ({', '.join(it.values)})": True for it in codebook.of_kind(CHOICE)}
    questions = get_text_list([words for words, is_asked in asked.items() if is_asked], "and")
    posts = counted(facts.posts, "post")
    yield f"We analysed {posts} in {project.language_name} with Stanceloop {__version__}."
    yield from imported_parts(project)
    yield f"A post was labelled for {questions}."
    for count in dict.fromkeys(facts.shown_columns.values()):
        columns = [f"“{name}”" for name, own in facts.shown_columns.items() if own == count]
        where = "each post" if count == facts.labelled else counted(count, "post")
        whose = "its" if count in (1, facts.labelled) else "their"
        yield f"Beside {where}, annotators could see {whose} {get_text_list(columns, 'and')}."
    for key, gate in codebook.gates.items():
        question = f"The question “{name_of(key)}”" if name_of(key) else f"The {key}"
        yield (
            f"{question} was asked only where {gate_words(gate)}, "
            "and its shares are of those posts."
        )
    if codebook.has_topics:
        is_plain = bool(tagger_note(project))
        phrases = "runs of one to three words without stop words" if is_plain else "noun phrases"
        top = " or ".join(map(str, facts.top_topics))
        *earlier, most = facts.min_posts
        fewest = " or ".join([*map(str, earlier), counted(most, "post")])
        yield (
            f"Key topics were {phrases} among a post’s top {top} by TF-IDF "
            f"that occur in at least {fewest} ({HASAN})."
        )


def _labelling(project: Project, facts: Facts) -> Iterator[str]:
    if facts.imported:
        yield f"The data came with labels for {counted(facts.imported, 'post')}."
    if not facts.labelled:
        return
    yield (
        f"In all, {counted(facts.annotators, 'annotator')} made "
        f"{counted(facts.annotations, 'annotation')} of {counted(facts.labelled, 'post')}."
    )
    yield from _overlap(facts)
    if facts.tie_breaks:
        yield (
            f"After a disagreement, {counted(facts.tie_breaks, 'post')} "
            "went to one more annotator, "
            "whose answers do not count for agreement."
        )
    if facts.drawn == facts.labelled > 0:
        yield "The annotators’ posts were all drawn at random."
    elif facts.drawn:
        yield f"Of the annotators’ posts, {facts.drawn:,} were drawn at random."
    if facts.aimed:
        yield (
            f"For {counted(facts.aimed, 'post')} the draw had unequal, "
            "recorded chances, set to tell "
            f"most about the main question for the reading time ({ZRNIC}). Agreement leaves "
            "those posts out."
        )
    if facts.chosen:
        yield f"Of the annotators’ posts, {facts.chosen:,} were chosen by the model’s uncertainty."
    if facts.suggested:
        yield (
            f"The model’s answers were shown as suggestions on {counted(facts.suggested, 'post')}."
        )
    if facts.changed:
        yield (
            f"Annotators later changed their answers on {counted(facts.changed, 'post')}, where "
            "agreement counts the earlier ones."
        )
    if excluded := sum(person.is_excluded for person in facts.people):
        yield f"The work of {counted(excluded, 'annotator')} was left out of consensus and shares."
    decided = f", or an adjudicator’s decision ({counted(facts.adjudicated, 'post')})"
    rule = "the strict majority of the answers"
    if project.consensus == Consensus.WEIGHTED:
        rule = f"the likeliest answer given each annotator’s estimated reliability ({DAWID_SKENE})"
    yield f"A label was {rule}{decided * bool(facts.adjudicated)}."
    if facts.doubted:
        yield (
            f"Decisions on {counted(facts.doubted, 'post')} were made after seeing the model’s "
            "answer. They count for training, and not for the estimates."
        )
    if project.consensus != Consensus.WEIGHTED and facts.annotations > facts.labelled:
        yield (
            "In the estimates, a disagreement that no adjudicator settled counted as the mean of "
            "its answers."
        )


def _overlap(facts: Facts) -> Iterator[str]:
    """A rule that gave no post a second annotator, as in a team of one, is not worth stating."""
    if not facts.shared:
        return
    yield f"Two or more annotators labelled {counted(facts.shared, 'post')}."
    if list(facts.overlaps.values()) == [facts.labelled]:
        [(annotators, share)] = facts.overlaps
        if share < 1:
            yield (
                f"A random {share:.0%} of the posts went to {annotators} annotators, and the "
                "others to one."
            )
    elif len(facts.overlaps) > 1 or any(it.share < 1 for it in facts.overlaps):
        parts = [f"{counted(n, 'post')} when {_rule(it)}" for it, n in facts.overlaps.items()]
        yield f"We handed out {get_text_list(parts, 'and')}."


def _rule(overlap: Overlap) -> str:
    which = f"a random {overlap.share:.0%}" if overlap.share < 1 else "each"
    return f"{which} went to {counted(overlap.annotators, 'annotator')}"


def _agreement(groups: Iterable[GroupAgreement]) -> Iterator[str]:
    names = {"cohen": f"Cohen’s κ ({COHEN})", "alpha": f"Krippendorff’s α ({KRIPPENDORFF})"}
    found: dict[str, list[str]] = {}
    for it in groups:
        figure = getattr(it.overall, it.measure)
        if figure.value is not None:
            is_ordinal = it.is_ordered and it.measure == "alpha"
            found.setdefault(it.measure, []).append(agreement_words(figure, it.noun, is_ordinal))
    for measure, figures in found.items():
        yield f"Between independent answers, {names[measure]} was {get_text_list(figures, 'and')}."


def _samples(facts: Facts, samples: Mapping[str, SampleFacts]) -> Iterator[str]:
    """Questions whose samples are alike are described together."""
    alike: dict[SampleFacts, list[str]] = {}
    for key, sample in samples.items():
        alike.setdefault(sample, []).append(key)
    if not any(0 < it.n < facts.posts for it in alike):
        return
    for sample, keys in alike.items():
        has_topic = any(kind_of(key) == TOPIC for key in keys)
        names = get_text_list(list(map(_question, keys)), "and")
        subject = f"For {names}, estimates" if len(alike) > 1 or has_topic else "Estimates"
        if not sample.n:
            yield f"{subject} rest on no random sample."
        elif sample.n < facts.posts:
            yield from _sample(facts, sample, subject)
        if has_topic and sample.n:
            yield "Every topic’s estimates rest on those of the sampled posts that have it."
    if stated := sum(file.is_random for file in facts.files):
        yield (
            f"That the labels of {counted(stated, 'imported file')} are a simple random sample was "
            "stated by the person who imported them, and was not checked."
        )
    yield from (
        f"For part of the labelling we {it[0].lower()}{it[1:]}." for it in facts.oversampling
    )


def _question(key: str) -> str:
    kind, name = kind_of(key), name_of(key)
    return f"“{name}”" if kind == CHOICE else f"the {kind}" + f" “{name}”" * bool(name)


def _sample(facts: Facts, sample: SampleFacts, subject: str) -> Iterator[str]:
    design = "stratified random sample" if sample.is_stratified else "simple random sample"
    weighted = ", each weighted by the inverse of its chance" * sample.is_stratified
    yield (
        f"{subject} rest on a {design} of {counted(sample.n, 'post')} that were labelled without "
        f"a suggestion{weighted}."
    )
    if sample.has_copies:
        yield "A text’s chance grew with its number of copies, and copies shared its answer."
    unspoken = {
        f"{counted(sample.unanswered, 'drawn post')} left without an answer": sample.unanswered,
        f"{counted(sample.left_out, 'post')} that the sample had not reached": sample.left_out,
    }
    if posts := [words for words, count in unspoken.items() if count]:
        yield f"Intervals allow for any answer on {' and on '.join(posts)} ({MANSKI})."
    if facts.drawn and not sample.unanswered:
        yield "No drawn post was left unanswered."


def _shares(
    facts: Facts, rows: Sequence[ShareRow], first_phase: int, scope: Scope
) -> Iterator[str]:
    bases = {row.basis for row in rows}
    if Basis.ASSISTED in bases:
        posts = f"a first-phase random sample of {first_phase:,}" if first_phase else "all"
        yield (
            f"Shares were estimated by prediction-powered inference ({PPI}), which corrects the "
            f"model’s predictions for {posts} posts by its errors on the sample. The model’s "
            f"weight was tuned for the least variance ({TUNED_PPI}), and its predictions for "
            f"training posts were made out of fold ({CROSS_PREDICTION})."
        )
    if Basis.SAMPLE in bases:
        which = "Some shares" if Basis.ASSISTED in bases else "Shares"
        yield f"{which} were estimated from the sample alone."
    if Basis.COUNTED in bases:
        yield "Where every post was labelled, shares were counted."
    if rows and scope.unit != "post":
        yield f"Each {scope.unit} counted once."
    if rows and scope.where:
        yield f"The figures are of the posts with {scope.subset}."
    if rows and scope.weight:
        yield f"Posts were weighted by “{scope.weight}”."
    has_intervals = any(it.share.low != it.share.high for row in rows for it in row.cells)
    if scope.is_finite and rows:
        yield "The figures describe exactly these posts, and not more posts of the same kind."
        if has_intervals:
            yield (
                f"Shares have 95% score intervals ({WILSON}) at the effective sample size, "
                "which allow only for which of the posts were labelled."
            )
    elif has_intervals:
        clustered = f", clustered by {get_text_list(list(facts.clusters), 'and')}" * bool(
            facts.clusters
        )
        yield (
            f"Shares have 95% score intervals ({WILSON}) at the effective sample size, "
            f"for more posts of the same kind{clustered}."
        )
    if Basis.UNBACKED in bases:
        yield "Shares that no random sample backs are uncorrected, and have no interval."
