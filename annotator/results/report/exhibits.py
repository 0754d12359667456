"""A figure or a table of a Results page, as a file."""

import re
from collections.abc import Iterator

from django.utils.text import slugify

from annotator.files.downloads import Download
from annotator.files.exports.writers import FORMATS, write_csv
from annotator.projects.models import Project
from annotator.results.report.figures import draw_figure
from annotator.results.sections.plots import Exhibit
from ml.refusal import Refusal

FIGURE_TYPES = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png"}
TYPES = FIGURE_TYPES | {"csv": FORMATS["csv"].content_type, "tex": "text/x-tex; charset=utf-8"}
_LATEX = str.maketrans(
    {it: f"\\{it}" for it in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"−": "$-$", "≈": r"$\approx$", "–": "--", "“": "``", "”": "''"}
)


def exhibit_file(project: Project, exhibit: Exhibit, format: str) -> Download:
    chunks: Iterator[bytes]
    if format == "csv":
        header, *lines = exhibit.figures()
        chunks = write_csv(list(map(str, header)), lines)
    elif format == "tex":
        chunks = iter([latex_table(exhibit).encode()])
    elif format in FIGURE_TYPES and exhibit.plot:
        chunks = iter([draw_figure(exhibit.plot, format)])
    else:
        raise Refusal(f"There is no format “{format}”. Use {', '.join(TYPES)}.")
    name = slugify(exhibit.title)[:60].rstrip("-")
    return Download(f"{project.slug}-{name}.{format}", TYPES[format], chunks)


def latex_table(exhibit: Exhibit) -> str:
    cells, caption = exhibit.printed(), exhibit.caption
    rows = [" & ".join(map(_latex, line)) + r" \\" for line in cells]
    return "\n".join(
        [
            r"% Needs \usepackage{booktabs}",
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{_latex(caption)}}}",
            rf"\begin{{tabular}}{{l{'r' * (len(cells[0]) - 1)}}}",
            *(r"\toprule", rows[0], r"\midrule", *rows[1:], r"\bottomrule"),
            r"\end{tabular}",
            "\\end{table}\n",
        ]
    )


def _latex(cell: object) -> str:
    """After a row's end, a [ or a * would be read as an option."""
    return re.sub(r"^(?=[\[*])", "{}", " ".join(str(cell).split()).translate(_LATEX))
