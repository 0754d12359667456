"""Models that read a post in its thread, with the author and reply constraints of Hasan and Ng."""

from ml.models.entail import ENTAILMENT
from ml.models.spec import ModelSpec
from ml.questions import CHOICE, STANCE

CITATION = "Hasan and Ng, 2013"

SPECS = [
    ModelSpec(
        "threads",
        "ml.models.threads.model:Threads",
        "Words in their thread",
        "a model of the post’s own words and its context",
        (STANCE, CHOICE),
        cites=CITATION,
    ),
    ModelSpec(
        "entail-threads",
        "ml.models.threads.model:EntailThreads",
        "Entailment in the thread",
        "an entailment model, with the post’s context",
        (STANCE, CHOICE),
        ENTAILMENT,
        cites=CITATION,
    ),
]
