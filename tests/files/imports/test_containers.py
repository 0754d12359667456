import bz2
import datetime
import gzip
import lzma

import pytest

from annotator.files import limits
from annotator.files.imports.reading.compressed import zstd
from ml.refusal import Refusal

CSV = b"id,text\n1,One\n2,Two\n"


def long_window(content):
    """As Reddit's dumps are packed: as a stream, whose header asks for a window of 2 GB."""
    packer = zstd.ZstdCompressor()
    packed = packer.compress(content) + packer.flush()
    return packed[:5] + bytes([(31 - 10) << 3]) + packed[6:]


PACKERS = {"gz": gzip.compress, "zst": long_window, "bz2": bz2.compress, "xz": lzma.compress}


@pytest.mark.parametrize("suffix", PACKERS)
def test_a_packed_file_is_read_whole_or_refused(read, monkeypatch, suffix):
    pack, name = PACKERS[suffix], f"a.csv.{suffix}"
    assert read(pack(CSV), name).texts == ["One", "Two"]
    with pytest.raises(Refusal, match="damaged or cut short"):
        read(pack(CSV)[:-6], name)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 1_000_000)
    for part in ({}, {"sample": 1}):
        with pytest.raises(Refusal, match="unpacks to more than the limit of 1 MB"):
            read(pack(CSV + b"\n" * 2_000_000), name, **part)


@pytest.mark.slow
def test_parquet_keeps_its_ids_and_its_nested_fields(read, tmp_path, monkeypatch):
    import pyarrow
    from pyarrow import parquet

    columns = {
        "id": [2**62 + 1, 2],
        "post": [{"text": "It is on"}, {"text": "It is off"}],
        "stance": ["for", None],
        "day": [datetime.date(2024, 3, 1), None],
        "score": [3.0, float("nan")],
    }
    parquet.write_table(pyarrow.table(columns), tmp_path / "a")
    content = (tmp_path / "a").read_bytes()
    found = read(content, "a.parquet")
    assert found.posts == [(str(2**62 + 1), "It is on"), ("2", "It is off")]
    assert found.answers == [{"stance": "for"}, {}]
    assert [(e.extra.get("day"), e.extra.get("score")) for e in found.entries] == [
        ("2024-03-01", "3"),
        (None, None),
    ]
    with pytest.raises(Refusal, match="damaged"):
        read(content[:-20], "a.parquet")
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 10)
    with pytest.raises(Refusal, match="unpacks to more than"):
        read(content, "a.parquet")


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["sav", "dta"])
def test_spss_and_stata_give_their_value_labels(read, tmp_path, monkeypatch, suffix):
    import pandas
    import pyreadstat

    frame = pandas.DataFrame({"id": [1.0, 2.0], "text": ["Café", "Two"], "stance": [2.0, None]})
    write = getattr(pyreadstat, f"write_{suffix}")
    write(frame, tmp_path / "a", variable_value_labels={"stance": {1: "For", 2: "Against"}})
    content = (tmp_path / "a").read_bytes()
    found = read(content, f"a.{suffix}")
    assert (found.posts, found.answers) == (
        [("1", "Café"), ("2", "Two")],
        [{"stance": "against"}, {}],
    )
    with pytest.raises(Refusal, match="cannot be read"):
        read(content[:200], f"a.{suffix}")
    monkeypatch.setattr(limits, "SHEET_CELLS", 5)
    with pytest.raises(Refusal, match="2 rows by 3 columns"):
        read(content, f"a.{suffix}")


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Nový most konečně spojí obě části města"),
        ("cp1251", "Новый трамвай очень нужен"),
        ("cp1250", "Nie chcę tego mostu"),
        ("cp1250", "Zażółć"),
        ("cp1252", "Je suis déçu"),
        ("cp1252", "Secondo me la città sarà più vivibile senza le macchine in centro"),
        ("cp1252", "Não quero a ponte, é uma solução cara"),
        ("cp1253", "Η νέα γέφυρα είναι ακριβή"),
        ("cp1254", "Yeni köprü şehrin iki yakasını birleştirecek"),
        ("cp1255", "הגשר החדש יקר מדי"),
        ("cp1256", "الجسر الجديد مكلف جدا"),
        ("cp1257", "Jaunais tilts beidzot savienos abas pilsētas daļas"),
        ("cp874", "สะพานใหม่แพงเกินไป"),
        ("cp950", "新橋太貴了,我們不需要"),
    ],
)
def test_a_windows_code_page_is_told_by_its_words(read, encoding, text):
    assert read(f"id;text\n1;{text}\n".encode(encoding)).texts == [text]


@pytest.mark.parametrize("key", ["1.23e+18", "1,23E+18", "1.2345e18", "1655800000000000000.0"])
def test_a_rounded_id_is_a_fault_however_it_is_spelt(read, key):
    with pytest.raises(Refusal, match="rounded the id"):
        read(f"id;text\n{key};One\n")


def test_a_parent_that_pandas_wrote_as_a_number_is_still_its_posts_id(read):
    assert read("id,text,parent_id\n12,One,\n13,Two,12.0\n").entries[1].parent_id == "12"
    assert "end in .0" in read("id,text\n12.0,One\n").notes[0]
