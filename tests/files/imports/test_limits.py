import io
import json
import zipfile

import pytest
import xlsxwriter

from annotator.files import limits
from ml.refusal import Refusal


@pytest.mark.parametrize(
    ("limit", "size", "name", "content", "cause"),
    [
        ("FILE_BYTES", 5, "a.csv", "text\nHello\n", "the limit is .* MB"),
        ("ROWS", 2, "a.csv", "text\na\nb\nc\n", "limit of 2 rows"),
        ("ROWS", 2, "a.json", '["a", "b", "c"]', "limit of 2 rows"),
        ("POST_CHARACTERS", 4, "a.csv", "text\nHello\n", "Row 2: .* the limit is 4"),
        ("ROW_CHARACTERS", 8, "a.txt", "Short\nMuch too long\n", "Row 2 is past the limit"),
        ("ROW_CHARACTERS", 8, "a.json", json.dumps(["a" * 400_000]), "Row 1 is past the limit"),
        ("NAME_CHARACTERS", 2, "a.csv", "id,text\n123,a\n", "the id is past the limit"),
        ("COLUMNS", 2, "a.csv", "text,b,c\n1,2,3\n", "3 columns; the limit is 2"),
        ("COLUMNS", 2, "a.jsonl", '{"text":"a","b":1}\n{"c":1}\n', "3 columns; the limit is 2"),
        ("NESTING", 2, "a.jsonl", '{"text":"a","b":[[1]]}\n', "Row 1 is nested past"),
        ("NESTING", 30, "a.jsonl", '{"b":' + "[" * 50_000, "Row 1 is nested past"),
        ("NESTING", 30, "a.json", "[" * 50_000, "Row 1 is nested past"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_past_a_limit_is_refused(read, monkeypatch, limit, size, name, content, cause):
    monkeypatch.setattr(limits, limit, size)
    with pytest.raises(Refusal, match=cause):
        read(content, name)


def test_a_file_at_the_row_limit_is_read(read, monkeypatch):
    monkeypatch.setattr(limits, "ROWS", 2)
    assert read('text\n"a\n\n\nb"\n\nc\n').texts == ["a\n\n\nb", "c"]


def test_a_zip_is_judged_by_its_unpacked_size(read, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1_000_000)
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as package:
        package.writestr("xl/sharedStrings.xml", " " * 2_000_000)
    with pytest.raises(Refusal, match="unpacks to 2 MB"):
        read(file.getvalue(), "a.xlsx")


def test_a_stray_cell_far_away_is_refused_before_the_sheet_is_loaded(read):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write(0, 0, "text")
        sheet.write(999_999, 79, "stray")
    with pytest.raises(Refusal, match="1,000,000 rows by 80 columns"):
        read(file.getvalue(), "a.xlsx")


def test_empty_cells_with_a_format_do_not_count_as_the_sheets_extent(read):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        sheet = book.add_worksheet()
        sheet.write_column(0, 0, ["text", "Hello"])
        sheet.write_blank(1_048_575, 79, None, book.add_format({"bold": True}))
    assert read(file.getvalue(), "a.xlsx").texts == ["Hello"]
