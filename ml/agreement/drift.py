"""Whether someone's latest answers differ from their earlier ones by more than chance.

Each answer is set against what `expected` makes of its post. Every possible start of a change is
tried, so the limit is far above the usual 1.96. It rises with the number of tests and the length
of the study, which keeps false notices rare however often an admin looks.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from ml.agreement.expected import Series
from ml.agreement.figures import sum_by

FEWEST_BEFORE, FEWEST_SINCE = 100, 50  # posts
CARELESS = 0.3  # the share of random answers that the test of agreement is keenest on
AGREEMENT_LIMIT, MIX_LIMIT = 2.75, 4.1  # in standard errors, for one test in a short study
WHEN_SHARED = 0.3  # more, if someone's latest posts are all shared: a fall is then easy to see
SHORT_STUDY, RECENT = 300, 110  # posts of one person
OWN_FAULT = 2.0  # standard errors that must be left without their usual partner's answers
# The spread of someone's residuals is noisy, and rises as they fall. Only what is over this counts.
USUAL_SPREAD = 1.3


@dataclass(frozen=True)
class Drift:
    group: str
    person: int
    value: int | None  # that they give more or less often. None if their agreement fell
    since: int  # the first annotation that seems changed
    posts: int  # of theirs, from that one on
    z: float  # negative for a value that they give less often
    excess: float  # its size, as a multiple of the limit
    partner: int | None = None  # nothing says which of the two has changed


def find_drift(groups: Mapping[str, Series]) -> list[Drift]:
    """The clearest first. One person's change is not held against those who share their posts."""
    found: list[Drift] = []
    for group, series in groups.items():
        named: set[int | None] = set()
        while changes := [it for it in _changes(group, series, len(groups)) if it.excess > 1]:
            if not (changes := [it for it in changes if it.person not in named]):
                break
            drift = _attributed(max(changes, key=lambda it: it.excess), series, len(groups))
            found.append(drift)
            named |= {drift.person, drift.partner}
            is_theirs = np.isin(series.person, [drift.person, drift.partner or drift.person])
            series = series.take(~is_theirs | (series.since < drift.since))
    return sorted(found, key=lambda it: -it.excess)


def _changes(group: str, series: Series, groups: int) -> Iterator[Drift]:
    for person, answers in zip(*np.unique(series.person, return_counts=True), strict=True):
        if answers >= FEWEST_BEFORE + FEWEST_SINCE:
            yield from _likeliest(group, series, int(person), groups)


def _likeliest(
    group: str, series: Series, person: int, groups: int, since: int | None = None
) -> Iterator[Drift]:
    """For their agreement and for each value, the start that shows the largest change."""
    rows = np.flatnonzero((series.person == person) & series.is_timed)
    starts, post = np.unique(series.since[rows], return_inverse=True)
    if not len(tried := np.arange(FEWEST_BEFORE, len(starts) - FEWEST_SINCE + 1)):
        return
    if since is not None:
        tried = tried[[np.abs(starts[tried] - since).argmin()]]
    width, stratum = series.model.shape[1], series.stratum[rows]
    strictness = AGREEMENT_LIMIT + WHEN_SHARED * np.mean(series.witness[rows[-RECENT:]] >= 0)
    for value in (None, *range(width if width > 2 else 1)):
        if value is None:
            moments, own = _surprises(series, rows)
            z = _scan(moments, post[own], 2 * stratum[own] + (np.arange(len(own)) >= len(rows)))
        else:
            moments = _moments(np.eye(width)[[value]], series.expected[rows], series.value[rows])
            z = _scan(moments, post, stratum)
        limit, tests = (strictness, 1) if value is None else (MIX_LIMIT, width - 1)
        excess = (z if value is None else np.abs(z))[tried]
        excess /= np.sqrt(limit**2 + 2 * np.log(groups * tests * _looks(len(starts), tried)))
        start = tried[excess.argmax()]
        place = int(starts[start]), int(len(starts) - start)
        yield Drift(group, person, value, *place, float(z[start]), float(excess.max()))


def _looks(posts: int, starts: np.ndarray) -> np.ndarray:
    """What each start's chance of a false notice is divided by.

    Most studies are short, and a notice is worth most soon after the change. So those get the most.
    """
    length = max(posts / SHORT_STUDY, 1)
    return min(length**4, 4 * length) * np.clip((posts - starts) / RECENT, 1, 2) ** 2


def _surprises(series: Series, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The moments of the log odds that these answers were careless, and each one's place in `rows`.

    First come the answers against the model, which every post has, and then what their witnesses
    add. So a post that one person labelled is compared with those that two did.
    """
    chances, width = series.unwitnessed[rows], series.model.shape[1]
    odds = 1 - CARELESS + CARELESS / (width * chances)
    first = _moments(np.log(odds), chances, series.value[rows])
    seen = np.flatnonzero(series.witness[rows] >= 0)
    others = series.witness[rows[seen]]
    careful = (1 - CARELESS) / odds[seen, series.value[rows[seen]], None]
    odds = careful + (1 - careful) * chances[seen] / series.expected[others]
    second = _moments(np.log(odds), series.expected[others], series.value[others])
    return np.vstack([first, second]), np.append(np.arange(len(rows)), seen)


def _moments(scores: np.ndarray, chances: np.ndarray, value: np.ndarray) -> np.ndarray:
    """Each answer's residual, with the variance and third moment that it should have."""
    scores = scores - np.sum(chances * scores, axis=1, keepdims=True)
    higher = (np.sum(chances * scores**power, axis=1) for power in (2, 3))
    return np.column_stack([scores[np.arange(len(value)), value], *higher])


def _scan(moments: np.ndarray, post: np.ndarray, stratum: np.ndarray) -> np.ndarray:
    """For each post, how far those from it on lie above the earlier ones, in standard errors."""
    size = post.max() + 1
    above, variance, third, residuals = np.zeros((4, size))
    for each in np.unique(stratum):
        own = sum_by(post[stratum == each], moments[stratum == each], size)
        later = own[::-1].cumsum(axis=0)[::-1].T
        if not later[1, 0]:  # no answer would be more surprising than another
            continue
        whole, part = later[:, 0], later[1] / later[1, 0]
        above += later[0] - part * whole[0]
        variance += whole[1] * part * (1 - part)
        third += later[2] * (1 - part) ** 3 - (whole[2] - later[2]) * part**3
        residuals += own[:, 0] - own[:, 1] * whole[0] / whole[1]
    # The answers on one post go together, and some people vary more than the team does.
    spread = max(residuals @ residuals / max(moments[:, 1].sum(), 1e-9) / USUAL_SPREAD, 1)
    variance = np.maximum(variance, 1e-9)
    z, skew = above / np.sqrt(spread * variance), third / variance**1.5
    # A few rare answers are no normal sum. This is Wilson and Hilferty's cube root.
    skew = np.maximum(skew * np.sign(z), 1e-6)
    return np.sign(z) * np.maximum(6 / skew * (np.cbrt(1 + skew * np.abs(z) / 2) - 1), 0)


def _attributed(drift: Drift, series: Series, groups: int) -> Drift:
    """Two people who share their posts move away from each other. A third party tells who went."""
    is_late = (series.person == drift.person) & (series.since >= drift.since)
    others = series.person[np.isin(series.unit, series.unit[is_late])]
    people, shared = np.unique(others[others != drift.person], return_counts=True)
    if 3 * shared.max(initial=0) < is_late.sum():
        return drift
    partner = int(people[shared.argmax()])

    def alone(person: int, without: int) -> Drift | None:
        rest = series.take(series.person != without)
        tests = _likeliest(drift.group, rest, person, groups, drift.since)
        return next((it for it in tests if it.value == drift.value), None)

    own, theirs = alone(drift.person, partner), alone(partner, drift.person)
    sign = np.sign(drift.z)
    own_z = sign * own.z if own else 0
    their_z = (1 if drift.value is None else -sign) * theirs.z if theirs else 0
    if own_z >= max(OWN_FAULT, their_z):
        return drift
    if theirs and their_z >= OWN_FAULT:
        return replace(theirs, excess=drift.excess)
    return replace(drift, partner=partner)
