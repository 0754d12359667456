"""Choosing what tags a project's posts, and keeping a few taggers in memory."""

from functools import lru_cache
from typing import TYPE_CHECKING, cast

from django.conf import settings

from annotator.corpus.models import Tagger
from annotator.projects.models import Project
from ml.refusal import Refusal
from ml.text.languages import ENGLISH
from ml.text.pipelines import DEFAULT_PIPELINE, FAMILIES, PipelineUnavailable, pipelines_for

if TYPE_CHECKING:
    from ml.text.parsing import Parser
    from ml.text.word_lists import WordListTagger

LOADED_TAGGERS = 3  # in each process


def pipeline_of(project: Project) -> str:
    """The spaCy pipeline that tags the project's posts. Empty where word lists do."""
    language = project.language
    if language == ENGLISH:
        return DEFAULT_PIPELINE
    tagger = Tagger.objects.filter(project=project, language=language).first()
    if tagger is None:
        choice = _choose(language)
        tagger, _ = Tagger.objects.get_or_create(project=project, defaults=choice)
        if tagger.language != language:  # a job that began before the language changed wrote it
            tagger, _ = Tagger.objects.update_or_create(project=project, defaults=choice)
    return tagger.pipeline


def lacks_pipeline(project: Project) -> bool:
    """Whether word lists stand in for a pipeline that could not be fetched or loaded."""
    plain = Tagger.objects.filter(project=project, language=project.language, pipeline="")
    return project.language in FAMILIES and plain.exists()


def has_gained_pipeline(project: Project) -> bool:
    """Try again for the pipeline that a project lacks."""
    return lacks_pipeline(project) and bool(_choose(project.language)["pipeline"])


def _choose(language: str) -> dict[str, str]:
    cause = "spaCy has no trained pipeline for this language."
    for pipeline in pipelines_for(language, settings.CACHE_DIR):
        try:
            load_tagger(language, pipeline)
        except Refusal as refusal:
            cause = str(refusal)
        else:
            return {"language": language, "pipeline": pipeline, "cause": ""}
    return {"language": language, "pipeline": "", "cause": cause}


def load_parser() -> "Parser":
    """The English pipeline."""
    return cast("Parser", load_tagger(ENGLISH, DEFAULT_PIPELINE))


@lru_cache(LOADED_TAGGERS)
def load_tagger(language: str, pipeline: str) -> "Parser | WordListTagger":
    if not pipeline:
        from ml.text.word_lists import WordListTagger

        return WordListTagger(language)
    from ml.text.parsing import Parser

    name = settings.SPACY_PIPELINE if language == ENGLISH else pipeline
    try:
        return Parser(name, settings.CACHE_DIR, language)
    except PipelineUnavailable as error:
        raise Refusal(str(error)) from error
