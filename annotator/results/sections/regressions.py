"""A regression's coefficients, marginal effects and predicted shares, in words and as tables."""

import math

from annotator.results.sections.effects import (
    EffectRow,
    EffectTable,
    clearness,
    in_words,
    p_words,
    verdict,
)
from ml.analyses.margins import Margins
from ml.analyses.regressions import LINEAR, MEAN, PENALISED, Regression
from ml.estimates.regression import INTERCEPT
from ml.requests import Scope

ODDS = "Odds ratio"
FIRTH = (
    "The terms separate the labelled answers, so an ordinary fit would give an infinite "
    "coefficient. This fit has Firth’s (1993) penalty, and uses the labels alone."
)


def regression_tables(found: Regression, scope: Scope) -> list[EffectTable]:
    tables = [_coefficients(found, scope)]
    if found.margins:
        tables.append(_marginal_effects(found, found.margins, scope))
    if found.margins and found.margins.predicted:
        tables.append(_predicted(found, found.margins, scope))
    return tables


def _coefficients(found: Regression, scope: Scope) -> EffectTable:
    is_linear = found.method == LINEAR
    rows = [
        EffectRow(term, it, {} if is_linear else {ODDS: f"{math.exp(min(it.value, 700)):.4g}"})
        for term, it in found.effects.items()
    ]
    terms = [it for it in rows if it.name != INTERCEPT]
    joined = [it for it in terms if it.name in found.joined]
    row = terms[0] if found.is_of_column else min(joined or terms, key=clearness)
    outcome, others = _outcome(found), ", the other columns being equal" * (len(terms) > 1)
    if row in joined:
        said = f"The interaction “{row.name}” has a coefficient of {in_words(row, '', 1)}."
    elif is_linear:
        said = f"{outcome} differs by {in_words(row, '', 1)} {_change(found, row)}{others}."
    else:
        tested = "" if row.effect.is_count else f"{p_words(row)}, "
        said = (
            f"The odds of {outcome} are multiplied by {row.facts[ODDS]} {_change(found, row)}"
            f"{others} ({tested}n = {found.n:,})."
        )
    notes = {f"Each {name} is compared with “{it}”.": True for name, it in found.references.items()}
    notes |= {f"“{name}” counts in years from its first day.": True for name in found.in_years}
    notes |= {
        FIRTH: found.method == PENALISED,
        "Beside an interaction, a column’s own coefficient holds where the other column is 0 or "
        "at its reference level.": bool(joined),
        f"Posts with an empty cell are left out: {found.incomplete:,}.": bool(found.incomplete),
        f"It rests on {found.n:,} labelled posts.": is_linear or row in joined,
        "A coefficient above 0 makes the outcome likelier.": not is_linear,
        "It shows a link, and not a cause.": True,
    }
    return EffectTable(
        f"{found.method.capitalize()} regression of {outcome}",
        "Term",
        "Coefficient",
        rows,
        f"{said[0].upper()}{said[1:]} {verdict(row, scope)}",
        scope,
        [note for note, applies in notes.items() if applies],
        scale=1,
    )


def _marginal_effects(found: Regression, margins: Margins, scope: Scope) -> EffectTable:
    rows = [EffectRow(term, it, {}) for term, it in margins.effects.items()]
    row, (what, unit, scale) = min(rows, key=clearness), _measure(found)
    sentence = f"On average, {what} differs by {in_words(row, unit, scale)} {_change(found, row)}."
    note = "Each is the mean change over the posts when one column changes and the others do not."
    measure = "Effect" + f" ({unit})" * bool(unit)
    title = f"Average marginal effects on {what}"
    return EffectTable(title, "Term", measure, rows, sentence, scope, [note], scale)


def _predicted(found: Regression, margins: Margins, scope: Scope) -> EffectTable:
    rows = [EffectRow(term, it, {}) for term, it in margins.predicted.items()]
    what, unit, scale = _measure(found)
    sentence = f"This is what {what} would be if every post were in the group, and else unchanged."
    title, measure = f"Predictions of {what}", "Share (%)" if unit else "Mean"
    return EffectTable(title, "Group", measure, rows, sentence, scope, (), scale, is_level=True)


def _outcome(found: Regression) -> str:
    is_mean = found.method == LINEAR and not found.is_of_column
    return f"the {MEAN}" if is_mean else f"“{found.outcome}”"


def _measure(found: Regression) -> tuple[str, str, float]:
    if found.method == LINEAR:
        return _outcome(found), "", 1
    return f"the share of {_outcome(found)}", "points", 100


def _change(found: Regression, row: EffectRow) -> str:
    if found.is_of_column:
        return f"for the posts with the answer “{found.value}”, against the others"
    for column, level in found.references.items():
        if row.name.startswith(f"{column}="):
            return f"for “{row.name}”, against “{level}”"
    is_date = row.name in found.in_years
    return "with each later year" if is_date else f"with each unit of “{row.name}”"
