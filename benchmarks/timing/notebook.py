"""The same features through a notebook's `Study`, which needs no database."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

import pandas as pd

from benchmarks.timing.features import Cells
from benchmarks.timing.meters import Cost, timed
from benchmarks.timing.server import PEOPLE
from benchmarks.timing.study import MODEL, OPEN, STEPS
from benchmarks.timing.tweets import SCHEME, stance_of
from stanceloop import Study

NOTEBOOK = "notebook"
CALLS: dict[str, Callable[[Study], object]] = {
    "Agreement": Study.agreement,
    "Shares": Study.shares,
    "Two-way table": partial(Study.shares, by=["created_at", "party"]),
    "Compare": lambda it: it.compare("stance", "for", "party", "left", "right"),
    "Trend": lambda it: it.trend("stance", "for", "created_at"),
    "Regress": lambda it: it.regress("stance", "for", ["party", "likes"]),
    "Effect": lambda it: it.effect("likes", of=("stance", "for")),
    "Plan": Study.plan,
}


def notebook(file: Path) -> Cells:
    @cache
    def posts() -> pd.DataFrame:
        return pd.read_csv(file, dtype={"id": str, "parent_id": str})

    @cache
    def opened() -> tuple[Study, pd.DataFrame]:
        study = Study(posts(), SCHEME)
        return study, study.draw(STEPS)

    @cache
    def labelled() -> Study:
        study, drawn = opened()
        for name in PEOPLE:
            stances = [stance_of(text, name) for text in drawn["text"]]
            study.add_labels(drawn[["id"]].assign(annotator=name, stance=stances))
        guesses = [stance_of(text, "a model") for text in posts()["text"]]
        study.add_predictions(posts()[["id"]].assign(stance=guesses))
        return study

    def first_call(name: str) -> Cost:
        return timed(partial(CALLS[name], labelled()))

    yield OPEN, NOTEBOOK, partial(timed, opened)
    for name in CALLS:
        yield name, NOTEBOOK, partial(first_call, name)
    yield MODEL, NOTEBOOK, lambda: timed(partial(labelled().train, "characters"))
