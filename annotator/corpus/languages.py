"""Whether the posts are in the project's language."""

from collections import Counter
from dataclasses import dataclass

from annotator.corpus.models import Import, Tagger
from annotator.projects.log import log_action
from annotator.projects.models import Project
from ml.text.languages import UNKNOWN, language_name

SAMPLE = 1000  # posts of each import
# An identifier misreads a few short posts of any corpus, so fewer than these are not mentioned.
LEAST_POSTS = 3
LEAST_SHARE = 0.05
CHOOSE_LANGUAGE = "choose_language"


@dataclass(frozen=True)
class LanguageCheck:
    language: str  # the project's
    counts: dict[str, int]  # checked posts by their language, the commonest first
    suggestion: str  # the language of most posts, if that is another

    @property
    def suggestion_name(self) -> str:
        return language_name(self.suggestion)

    @property
    def warning(self) -> str:
        checked = sum(self.counts.values())
        least = max(LEAST_POSTS, LEAST_SHARE * checked)
        named = {code: n for code, n in self.counts.items() if code != UNKNOWN and n >= least}
        if named.keys() <= {self.language}:
            return ""
        parts = [f"{count:,} look {language_name(code)}" for code, count in named.items()]
        if rest := checked - sum(named.values()):
            parts.append(f"{rest:,} {'is' if rest == 1 else 'are'} unclear or in other languages")
        return (
            f"The project's language is {language_name(self.language)}, but of {checked:,} posts "
            f"that were checked, {', '.join(parts)}. Posts in another language get poor key topics "
            "and poor predictions."
        )


def identify_languages(project: Project) -> None:
    """Count the languages in a random sample of each import that has not been looked at."""
    from ml.text.identification import count_languages

    for source in project.imports.filter(status=Import.Status.READY, languages__isnull=True):
        sample = project.posts.filter(source=source).order_by("draw")[:SAMPLE]
        counts = count_languages(sample.values_list("text", flat=True).iterator(50))
        Import.objects.filter(pk=source.pk).update(languages=counts)


def check_language(project: Project, source: Import | None = None) -> LanguageCheck:
    """The counts are one import's, if one is given. The suggestion is for the whole corpus."""
    counts: Counter[str] = Counter()
    estimates: Counter[str] = Counter()
    checked = project.imports.filter(status=Import.Status.READY, languages__isnull=False)
    for pk, posts, found in checked.values_list("id", "post_count", "languages"):
        found = found or {}
        if source is None or source.pk == pk:
            counts.update(found)
        scale = max(1, posts // SAMPLE)
        estimates.update({code: n * scale for code, n in found.items() if code != UNKNOWN})
    best = max([project.language, *estimates], key=estimates.__getitem__)
    is_other = best != project.language and counts[best] >= LEAST_POSTS
    return LanguageCheck(project.language, dict(counts.most_common()), best if is_other else "")


def is_language_open(project: Project) -> bool:
    """Whether the project started from a file, and nobody has said which language that is in."""
    return not project.has_codebook and not project.actions.filter(kind=CHOOSE_LANGUAGE).exists()


def adopt_language(project: Project) -> None:
    """Before any post is parsed."""
    if is_language_open(project) and (code := check_language(project).suggestion):
        Project.objects.filter(pk=project.pk).update(language=code)
        log_action(
            project, None, "adopt_language", f"Recognised the posts as {language_name(code)}"
        )


def tagger_note(project: Project) -> str:
    """What to know about key topics that were found without a trained pipeline."""
    plain = Tagger.objects.filter(project=project, language=project.language, pipeline="").first()
    if not (plain and project.has_topics):
        return ""
    return (
        f"{project.language_name} key topics are found by a plainer method: any one to three words "
        "that are not stop words. It cannot tell nouns from verbs, so expect to hide more topics. "
        f"{plain.cause}"
    )
