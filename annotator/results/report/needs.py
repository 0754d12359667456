"""What a package must hold of the posts' columns to give the report's chosen analyses again."""

import re
from collections.abc import Iterator

from annotator.projects.models import Project
from annotator.results.forms.regressions import EffectForm, RegressForm
from annotator.results.report.chosen import chosen_pages
from annotator.results.study import load_study
from annotator.results.views.results import Context
from ml.analyses.subsets import ORDERS, parse_condition
from ml.columns.cells import Column
from ml.columns.numbers import read_numbers
from ml.posts import AUTHOR
from ml.study import Study


def needed_columns(project: Project) -> list[Column]:
    """With dates, and numbers that are used as such. Any other cell that the report does not print
    is numbered, so leaving out `email!=me@example.org` gives away nobody else's address.
    """
    study, printed, is_measured = load_study(project), dict[str, str](), dict[str, bool]()
    for _, exhibit, context in chosen_pages(project):
        if not exhibit:
            continue
        cells = (it for line in exhibit.figures() for it in line if isinstance(it, str))
        words = "\n".join([exhibit.title, exhibit.caption, *cells]).casefold()
        for name, measures in _uses(study, context):
            if name in study.posts.column_names:
                printed[name] = f"{printed.get(name, '')}\n{words}"
                is_measured[name] = is_measured.get(name, False) or measures
    return [_disclosed(study.posts.column(it), printed[it], is_measured[it]) for it in printed]


def _uses(study: Study, context: Context) -> Iterator[tuple[str, bool]]:
    """Each name that may be a column's, and whether more counts than which cells are equal."""
    if not (form := context["form"]):
        return
    names = {it.casefold(): it for it in study.posts.column_names}
    for condition in form.conditions():
        name, sign, _ = parse_condition(study, condition)
        yield names.get(name.casefold(), ""), sign in ORDERS
    # A page without a choice of column has picked one itself.
    given = form.cleaned_data | context.get("cut", {})
    named = [given.get(it, "") for it in ("weight", "column", "lines")]
    if isinstance(form, RegressForm | EffectForm):
        named += [*given["on"], given["first"], given["second"]]
        named.append(getattr(form.request(), "column", ""))
    yield from ((name, True) for name in named)


def _disclosed(column: Column, printed: str, is_measured: bool) -> Column:
    is_quantity = is_measured and read_numbers(column.cells) is not None
    is_pair = is_measured and len(set(filter(None, column.cells))) == 2  # one implies the other
    if column.name != AUTHOR and (column.has_dates or is_quantity or is_pair):
        return column
    numbers: dict[str, int] = {}

    def disclosed(cell: str) -> str:
        folded = cell.casefold()
        if not cell or (
            folded in printed and re.search(rf"(?<!\w){re.escape(folded)}(?!\w)", printed)
        ):
            return cell
        return f"withheld {numbers.setdefault(folded, len(numbers) + 1)}"

    return Column(column.name, list(map(disclosed, column.cells)), column.of_post, has_dates=False)
