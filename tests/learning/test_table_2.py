import csv
from io import StringIO

import pytest
from django.core.management import call_command

from benchmarks.ledger import Ledger
from benchmarks.quality import Bench, ablation
from tests.factories import debate_texts


@pytest.mark.slow
def test_the_benchmark_gives_the_figures_that_train_prints(db, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "town.toml").write_text('title = "Town"\n[stance]\nfor = "Yes."\nagainst = "No."')
    with (tmp_path / "town.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [("id", "text", "stance", "split")]
            + [
                (n, text, "for" if n % 2 == 0 or n % 7 == 0 else "against", split)
                for n, text in enumerate(debate_texts(40))
                for split in ["train" if n < 10 else "test"]
            ]
        )
    call_command("create_project", "town", "town.toml")
    call_command("import_posts", "town", "town.csv")
    output = StringIO()
    call_command("train", "town", model="crdd-both", stdout=output)
    printed = [line.split()[:2] for line in output.getvalue().splitlines()[2:7]]
    bench = Bench(tmp_path, Ledger(tmp_path / "ledger"), range(1), 0)
    [table] = ablation.tables(bench, ["town"])
    assert [[row[0], row[1].split()[0]] for row in table.rows] == printed
    assert 50 < float(printed[-1][1]) < 100
