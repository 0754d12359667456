"""What the models need from the installation: encoders, their stored outputs and the lexicon."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

import numpy as np
from django.conf import settings
from django.db import connection, transaction

from annotator.core.batches import batches
from annotator.corpus.replies import count_replies
from annotator.learning.models import EncoderOutput
from annotator.projects.models import Project
from annotator.projects.questions import load_codebook
from ml.codebook import Codebook
from ml.models.base import Context
from ml.readers import Encoders
from ml.readers.presets import pick_encoders
from ml.refusal import Refusal
from ml.text.lexicon import load_lexicon


class DatabaseStore:
    def get(self, keys: Sequence[str]) -> dict[str, np.ndarray]:
        return {
            key: np.frombuffer(vector, np.float16)
            for batch in batches(keys)
            for key, vector in EncoderOutput.objects.filter(key__in=batch).values_list(
                "key", "vector"
            )
        }

    def put(self, outputs: Mapping[str, np.ndarray]) -> None:
        """In plain SQL, to keep up with a GPU, and in short transactions."""
        # In one order, so that two workers with the same inputs cannot deadlock.
        rows = [(key, outputs[key].astype(np.float16).tobytes()) for key in sorted(outputs)]
        for batch in batches(rows, 2000):
            with transaction.atomic(), connection.cursor() as cursor:
                cursor.executemany(
                    f'INSERT INTO {EncoderOutput._meta.db_table} ("key", vector) VALUES (%s, %s) '
                    "ON CONFLICT DO NOTHING",
                    batch,
                )


def model_settings(project: Project) -> dict[str, str]:
    """The encoders and the lexicon of a project."""
    names = pick_encoders(project.model_preset, project.language, project.reads_in_eight_bits)
    if settings.IS_SENTENCE_ENCODER_SET:
        names = replace(names, sentence=settings.SENTENCE_ENCODER)
    if settings.IS_ENTAILMENT_MODEL_SET:
        names = replace(names, entailment=settings.ENTAILMENT_MODEL)
    return {
        "sentence_encoder": names.sentence,
        "entailment_model": names.entailment,
        "mpqa_lexicon": settings.MPQA_LEXICON,
    }


def project_context(project: Project) -> Context:
    context = build_context(load_codebook(project), project.seed, model_settings(project))
    return replace(context, count_replies=cache(partial(count_replies, project)))


def build_context(codebook: Codebook, seed: int, names: Mapping[str, str]) -> Context:
    """`names` are a run's own settings, or a project's."""
    try:
        lexicon = load_lexicon(names["mpqa_lexicon"])
    except (OSError, ValueError) as error:
        raise Refusal(f"The lexicon in STANCELOOP_MPQA_LEXICON cannot be read: {error}") from None
    encoders = Encoders(DatabaseStore(), names["sentence_encoder"], names["entailment_model"])
    return Context(codebook, lexicon, encoders, seed)
