"""A methods paragraph that says only what was done in this project, and the works that it cites."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list

from annotator import __version__
from annotator.corpus.languages import tagger_note
from annotator.crowd.methods import crowd_sentences
from annotator.files.imports.storing.summary import imported_parts
from annotator.learning.models import Run
from annotator.learning.runs.outdated import outdated_reasons
from annotator.learning.sections.outside import outside_section
from annotator.learning.sections.scores import basis_of
from annotator.learning.templatetags.scores import with_interval
from annotator.projects.models import Consensus, Project
from annotator.projects.questions import load_codebook
from annotator.results.report.facts import Facts, Overlap
from annotator.results.report.history import gather_history
from annotator.results.sections.results import SampleFacts, ShareRow
from ml.agreement.groups import GroupAgreement
from ml.estimates import differences
from ml.estimates.shares import Basis
from ml.models.registry import cited_works, describe_system
from ml.models.threads import CITATION as THREADS
from ml.questions import CHOICE, STANCE, TAG, TARGET, TOPIC, gate_words, kind_of, name_of
from ml.requests import Scope
from ml.runs.report import TEST

HASAN, FERREIRA = "Hasan and Ng, 2012", "Ferreira and Vlachos, 2019"
ZRNIC = "Zrnic and Candès, 2024a"
COHEN, KRIPPENDORFF, WILSON = "Cohen, 1960", "Krippendorff, 2004", "Wilson, 1927"
PPI, TUNED_PPI = "Angelopoulos et al., 2023a", "Angelopoulos et al., 2023b"
CROSS_PREDICTION = "Zrnic and Candès, 2024b"
MANSKI = "Manski, 1989"
DAWID_SKENE = "Dawid and Skene, 1979"
NEWCOMBE, HOLM, BENJAMINI = "Newcombe, 1998", "Holm, 1979", "Benjamini and Hochberg, 1995"
WORKS = {
    PPI: "Angelopoulos, A. N., Bates, S., Fannjiang, C., Jordan, M. I. and Zrnic, T. (2023a). "
    "Prediction-powered inference. Science, 382(6671), 669–674.",
    TUNED_PPI: "Angelopoulos, A. N., Duchi, J. C. and Zrnic, T. (2023b). "
    "PPI++: Efficient prediction-powered inference. arXiv:2311.01453.",
    BENJAMINI: "Benjamini, Y. and Hochberg, Y. (1995). Controlling the false discovery rate. "
    "Journal of the Royal Statistical Society B, 57(1), 289–300.",
    COHEN: "Cohen, J. (1960). A coefficient of agreement for nominal scales. "
    "Educational and Psychological Measurement, 20(1), 37–46.",
    DAWID_SKENE: "Dawid, A. P. and Skene, A. M. (1979). Maximum likelihood estimation of observer "
    "error-rates using the EM algorithm. Applied Statistics, 28(1), 20–28.",
    FERREIRA: "Ferreira, W. and Vlachos, A. (2019). Incorporating label dependencies in "
    "multilabel stance detection. Proceedings of EMNLP-IJCNLP 2019.",
    HASAN: "Hasan, K. S. and Ng, V. (2012). Predicting stance in ideological debate with rich "
    "linguistic knowledge. Proceedings of COLING 2012: Posters.",
    THREADS: "Hasan, K. S. and Ng, V. (2013). Extra-linguistic constraints on stance recognition "
    "in ideological debates. Proceedings of ACL 2013, volume 2.",
    HOLM: "Holm, S. (1979). A simple sequentially rejective multiple test procedure. "
    "Scandinavian Journal of Statistics, 6(2), 65–70.",
    KRIPPENDORFF: "Krippendorff, K. (2004). Content Analysis: An Introduction to Its Methodology, "
    "2nd edition. Sage.",
    MANSKI: "Manski, C. F. (1989). Anatomy of the selection problem. "
    "Journal of Human Resources, 24(3), 343–360.",
    NEWCOMBE: "Newcombe, R. G. (1998). Interval estimation for the difference between independent "
    "proportions: comparison of eleven methods. Statistics in Medicine, 17(8), 873–890.",
    WILSON: "Wilson, E. B. (1927). Probable inference, the law of succession, and statistical "
    "inference. Journal of the American Statistical Association, 22(158), 209–212.",
    ZRNIC: "Zrnic, T. and Candès, E. J. (2024a). Active statistical inference. ICML.",
    CROSS_PREDICTION: "Zrnic, T. and Candès, E. J. (2024b). Cross-prediction-powered inference. "
    "Proceedings of the National Academy of Sciences, 121(15).",
}


@dataclass(frozen=True)
class Methods:
    paragraph: str
    references: list[str]

    @classmethod
    def citing(cls, sentences: Iterable[str]) -> "Methods":
        paragraph = " ".join(sentences)
        return cls(paragraph, [entry for cited, entry in WORKS.items() if cited in paragraph])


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
    sentences = [
        *_scheme(project, facts),
        *gather_history(project).sentences(KRIPPENDORFF),
        *_labelling(project, facts),
        *crowd_sentences(project),
        *_agreement(agreement),
        *(_models(facts, run) if run else ()),
        *_outside_models(project),
        *_samples(facts, samples),
        *_shares(facts, shares, first_phase, scope),
    ]
    return Methods.citing(sentences)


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
        f"{_some(len(tags), 'tag')} ({', '.join(tags)})": tags,
    } | {f"“{it.name}” ({', '.join(it.values)})": True for it in codebook.of_kind(CHOICE)}
    questions = get_text_list([words for words, is_asked in asked.items() if is_asked], "and")
    posts = _some(facts.posts, "post")
    yield f"We analysed {posts} in {project.language_name} with Stanceloop {__version__}."
    yield from imported_parts(project)
    yield f"A post was labelled for {questions}."
    for count in dict.fromkeys(facts.shown_columns.values()):
        columns = [f"“{name}”" for name, own in facts.shown_columns.items() if own == count]
        where = "each post" if count == facts.labelled else _some(count, "post")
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
        fewest = " or ".join([*map(str, earlier), _some(most, "post")])
        yield (
            f"Key topics were {phrases} among a post’s top {top} by TF-IDF "
            f"that occur in at least {fewest} ({HASAN})."
        )


def _labelling(project: Project, facts: Facts) -> Iterator[str]:
    if facts.imported:
        yield f"The data came with labels for {_some(facts.imported, 'post')}."
    if not facts.labelled:
        return
    yield (
        f"In all, {_some(facts.annotators, 'annotator')} made "
        f"{_some(facts.annotations, 'annotation')} of {_some(facts.labelled, 'post')}."
    )
    yield from _overlap(facts)
    if facts.tie_breaks:
        yield (
            f"After a disagreement, {_some(facts.tie_breaks, 'post')} went to one more annotator, "
            "whose answers do not count for agreement."
        )
    if facts.drawn == facts.labelled > 0:
        yield "The annotators’ posts were all drawn at random."
    elif facts.drawn:
        yield f"Of the annotators’ posts, {facts.drawn:,} were drawn at random."
    if facts.aimed:
        yield (
            f"For {_some(facts.aimed, 'post')} the draw had unequal, recorded chances, set to tell "
            f"most about the main question for the reading time ({ZRNIC}). Agreement leaves "
            "those posts out."
        )
    if facts.chosen:
        yield f"Of the annotators’ posts, {facts.chosen:,} were chosen by the model’s uncertainty."
    if facts.suggested:
        yield f"The model’s answers were shown as suggestions on {_some(facts.suggested, 'post')}."
    if facts.changed:
        yield (
            f"Annotators later changed their answers on {_some(facts.changed, 'post')}, where "
            "agreement counts the earlier ones."
        )
    if excluded := sum(person.is_excluded for person in facts.people):
        yield f"The work of {_some(excluded, 'annotator')} was left out of consensus and shares."
    decided = f", or an adjudicator’s decision ({_some(facts.adjudicated, 'post')})"
    rule = "the strict majority of the answers"
    if project.consensus == Consensus.WEIGHTED:
        rule = f"the likeliest answer given each annotator’s estimated reliability ({DAWID_SKENE})"
    yield f"A label was {rule}{decided * bool(facts.adjudicated)}."
    if facts.doubted:
        yield (
            f"Decisions on {_some(facts.doubted, 'post')} were made after seeing the model’s "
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
    yield f"Two or more annotators labelled {_some(facts.shared, 'post')}."
    if list(facts.overlaps.values()) == [facts.labelled]:
        [(annotators, share)] = facts.overlaps
        if share < 1:
            yield (
                f"A random {share:.0%} of the posts went to {annotators} annotators, and the "
                "others to one."
            )
    elif len(facts.overlaps) > 1 or any(it.share < 1 for it in facts.overlaps):
        parts = [f"{_some(n, 'post')} when {_rule(it)}" for it, n in facts.overlaps.items()]
        yield f"We handed out {get_text_list(parts, 'and')}."


def _rule(overlap: Overlap) -> str:
    which = f"a random {overlap.share:.0%}" if overlap.share < 1 else "each"
    return f"{which} went to {_some(overlap.annotators, 'annotator')}"


def _agreement(groups: Iterable[GroupAgreement]) -> Iterator[str]:
    names = {"cohen": f"Cohen’s κ ({COHEN})", "alpha": f"Krippendorff’s α ({KRIPPENDORFF})"}
    found: dict[str, list[str]] = {}
    for it in groups:
        figure = getattr(it.overall, it.measure)
        if figure.value is not None:
            bounds = (
                ""
                if figure.low is None
                else f"95% interval {figure.low:.2f} to {figure.high:.2f}, "
            )
            kind = "ordinal, " * (it.is_ordered and it.measure == "alpha")
            words = f"{figure.value:.2f} on {it.noun} questions ({kind}{bounds}n = {figure.n:,})"
            found.setdefault(it.measure, []).append(words)
    for measure, figures in found.items():
        yield f"Between independent answers, {names[measure]} was {get_text_list(figures, 'and')}."


def _models(facts: Facts, run: Run) -> Iterator[str]:
    """Only what is true of this run, whatever has changed since."""
    if run.test_posts:
        how = "by the data’s own split" if facts.has_split else "at random, by a hash of their text"
        how += ", a whole thread at a time" * (facts.is_split_by_thread and not facts.has_split)
        yield (
            f"Test posts were set aside {how}. The labels of {_some(run.test_posts, 'such post')} "
            "played no part in training or in the choice of model."
        )
    if run.excluded_ids:
        yield f"The work of {_some(len(run.excluded_ids), 'annotator')} was left out of training."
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
            f"trained on {_some(it.training_posts, 'post')}."
        )
        if it.score.value is not None:
            whose = f"Its {it.metric}" if name == it.model else f"The {it.metric} of {it.model}"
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
    yield f"Intervals of scores come from a bootstrap over posts (seed {run.seed})."
    if reasons := outdated_reasons(run):
        yield f"That training run is out of date. {' '.join(reasons)}"


def _outside_models(project: Project) -> Iterator[str]:
    if not (section := outside_section(project)):
        return
    named = [f"“{it.name}” ({it.origin}; {_some(it.post_count, 'post')})" for it in section.models]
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
            f"That the labels of {_some(stated, 'imported file')} are a simple random sample was "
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
        f"{subject} rest on a {design} of {_some(sample.n, 'post')} that were labelled without "
        f"a suggestion{weighted}."
    )
    if sample.has_copies:
        yield "A text’s chance grew with its number of copies, and copies shared its answer."
    unspoken = {
        f"{_some(sample.unanswered, 'drawn post')} left without an answer": sample.unanswered,
        f"{_some(sample.left_out, 'post')} that the sample had not reached": sample.left_out,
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


def _some(count: int, noun: str) -> str:
    return f"{count:,} {noun}{pluralize(count)}"
