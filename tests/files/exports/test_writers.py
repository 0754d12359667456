import csv
import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotator.files.exports.writers import FORMATS
from annotator.files.layout import clean
from ml.columns.formulas import guard, unguard
from ml.refusal import Refusal

PIECES = [*"=+-@'\",;|\t\n\r \\1é🚀\u2028\x1b\xa0", "NA", "_x000D_", "<b>", "text", "[]", "sep=;"]
AWKWARD = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


def written(name, rows):
    return b"".join(FORMATS[name].write(["id", "text"], rows))


@settings(max_examples=200)
@given(AWKWARD)
def test_the_guard_is_undone_exactly(cell):
    assert unguard(guard(cell)) == cell


@pytest.mark.parametrize("name", FORMATS)
@given(st.lists(AWKWARD.map(clean).filter(bool), min_size=1, max_size=12))
def test_awkward_text_comes_back_unchanged(read, name, texts):
    posts = [(f"-00{number}x", text) for number, text in enumerate(texts)]
    assert read(written(name, posts), f"posts.{name}").posts == posts


@pytest.mark.parametrize("separator", ",;\t")
def test_no_csv_cell_starts_a_formula(separator):
    texts = ["=1+1", "+1+1", "-2+3", "@SUM(A1)"]
    content = written("csv", [(text, text) for text in texts]).decode()
    cells = [cell for row in csv.reader(io.StringIO(content), delimiter=separator) for cell in row]
    assert not [cell for cell in cells if cell.startswith(tuple("=+-@"))]


def test_a_signed_number_stays_a_number():
    assert written("csv", [("-3", "-0.5")]) == b"id,text\n-3,-0.5\n"
    assert guard("+1") == unguard("'+1") == "+1"


def test_a_workbook_holds_no_formula_or_link():
    content = written("xlsx", [("{=1}", "=1+1"), ("2", "https://example.org")])
    sheet = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")
    assert b"<t>=1+1</t>" in sheet
    assert b"<f" not in sheet
    assert b"hyperlink" not in sheet


def test_a_text_too_long_for_a_workbook_is_not_cut_in_silence():
    with pytest.raises(Refusal, match=r"Row 2 does not fit.*Export CSV"):
        written("xlsx", [("1", "a" * 40_000)])
