import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from django.core.management import call_command
from sklearn.metrics import cohen_kappa_score

from stanceloop import Refusal, Study, training
from tests.factories import CODEBOOK, SIDES, make_project
from tests.release.interface import versions_of
from tests.results.conftest import run

SCHEME = {"stance": SIDES}


@pytest.fixture
def posts():
    """Three in four on the left are for, and one in four on the right. `gpt` leans to for."""
    rng = np.random.default_rng(0)
    party = rng.choice(["left", "right"], 1500)
    is_for = rng.random(1500) < np.where(party == "left", 0.75, 0.25)
    says_for = rng.random(1500) < np.where(is_for, 0.97, 0.2)
    return pd.DataFrame(
        {
            "id": np.arange(1500) + 10**17,
            "text": [
                f"{'Build' if it else 'Stop'} it, says voter {n}" for n, it in enumerate(is_for)
            ],
            "party": party,
            "gpt": np.where(says_for, "for", "against"),
            "truth": np.where(is_for, "for", "against"),
        }
    )


def labelled(posts):
    return posts[["id"]].assign(stance=posts["truth"])


def test_the_manuals_page_corrects_a_biased_model_without_django(posts, tmp_path):
    posts.drop(columns="truth").to_csv(tmp_path / "posts.csv", index=False)
    labelled(posts.sample(200, random_state=1)).to_csv(tmp_path / "labelled.csv", index=False)
    cells = versions_of("how-to/use-a-notebook.md")[0].values[0]
    ending = "import sys; assert 'django' not in sys.modules; print(study.shares().to_json())"
    folder = f"import os; os.chdir({str(tmp_path)!r})"
    script = "\n".join(["import stanceloop", folder, *cells, ending])
    printed = subprocess.check_output([sys.executable, "-c", script], text=True)
    found = pd.DataFrame(json.loads(printed.splitlines()[-1])).iloc[0]
    assert found["low"] < (posts["truth"] == "for").mean() < found["high"]
    assert found["high"] < (posts["gpt"] == "for").mean() and found["basis"] == "assisted"


def test_it_gives_the_figures_of_a_project_with_the_same_files(db, posts, tmp_path):
    posts = posts[:300].assign(author=np.arange(300) // 3)
    sample = labelled(posts.sample(120, random_state=1)).assign(annotator="ann")
    project, study = make_project(topics=None), Study(posts, SCHEME)
    study.add_labels(sample, random=True)
    study.add_predictions(posts[["id", "gpt"]], name="gpt")
    for name, frame in {"posts": posts, "labels": sample, "gpt": posts[["id", "gpt"]]}.items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    call_command("import_posts", "town", tmp_path / "posts.csv")
    call_command("import_labels", "town", tmp_path / "labels.csv", "--random")
    call_command("import_predictions", "town", tmp_path / "gpt.csv", "--name", "gpt")
    theirs = run("shares", project, "--by", "party", "--unit", "author", "--json")
    for row in study.shares(by="party", unit="author").itertuples():
        same = theirs[row.party][row.question][row.value]
        assert [row.share, row.low, row.n] == pytest.approx(
            [same[it] for it in ("share", "low", "n")]
        )


def test_drawn_posts_are_a_sample_and_other_labels_are_not(posts):
    study = Study(posts.drop(columns="id"), SCHEME)
    study.add_labels(posts[posts["truth"] == "for"][:40][["text"]].assign(stance="for"))
    assert study.shares()["low"].isna().all()
    drawn = study.draw(150)
    assert study.draw(150).equals(drawn)
    study.add_labels(labelled(drawn))
    found = study.shares().iloc[0]
    assert found["low"] < (posts["truth"] == "for").mean() < found["high"] and found["n"] >= 150
    assert set(study.draw(20)["id"]).isdisjoint(drawn["id"])


@pytest.mark.slow
def test_training_narrows_the_interval(posts):
    study = Study(posts[:400], SCHEME)
    study.add_labels(labelled(study.draw(100)))
    before = study.shares(population="corpus").iloc[0]
    assert study.train("unigram").groups["stance"].score.value > 0.9
    after = study.shares(population="corpus").iloc[0]
    assert after["high"] - after["low"] < 0.5 * (before["high"] - before["low"])


@pytest.mark.slow
def test_training_tags_the_labelled_posts_by_themselves(posts, monkeypatch):
    parse, batches = training._parse, []
    monkeypatch.setattr(training, "BATCH_TEXTS", 150)
    monkeypatch.setattr(training, "_parse", lambda *it: batches.append(it[0]) or parse(*it))
    study = Study(posts[:400], SCHEME)
    study.add_labels(labelled(drawn := study.draw(100)))
    study.train("unigram")
    assert set(batches[0]) == set(drawn["text"]) and max(map(len, batches)) == 150


def test_a_gated_question_is_among_the_posts_that_pass(posts):
    scheme = {name: it for name, it in CODEBOOK.items() if it}
    study, sample = Study(posts, scheme), posts[:200]
    is_relevant = sample["party"] == "left"
    relevant = np.where(is_relevant, "yes", "no")
    study.add_labels(
        sample[["id"]].assign(relevant=relevant, stance=sample["truth"][is_relevant]), True
    )
    found = study.shares().set_index(["question", "value"]).loc["stance", "for"]
    assert found["share"] == pytest.approx((sample["truth"][is_relevant] == "for").mean())


def test_mistakes_are_refused_with_their_cause(posts):
    study = Study(posts, SCHEME)
    with pytest.raises(Refusal, match="no option “weights”"):
        study.shares(weights="party")
    with pytest.raises(Refusal, match="“maybe” is not a value of stance"):
        study.add_labels(posts[:3][["id"]].assign(stance="maybe"))
    with pytest.raises(Refusal, match="No post has the id “7”"):
        study.add_labels(pd.DataFrame({"id": [7], "stance": ["for"]}))
    with pytest.raises(Refusal, match="no text column"):
        Study(posts[["id", "party"]], SCHEME)


def test_agreement_is_between_the_annotators_of_the_labels(posts):
    study, sample = Study(posts, SCHEME), posts[:100]
    study.add_labels(sample[["id"]].assign(coder1=sample["truth"], coder2=sample["gpt"]))
    [found] = study.agreement().itertuples()
    assert found.n == 100
    assert found.cohen == pytest.approx(cohen_kappa_score(sample["truth"], sample["gpt"]))


def aimed_study(posts, batches):
    """One in eight is for, and `gpt` suspects one in four."""
    rare = posts.assign(truth=np.where(posts.index % 8, "against", "for"))
    study = Study(rare, SCHEME | {"focus": "stance"})
    study.add_predictions(posts[["id"]].assign(gpt=np.where(posts.index % 4, "against", "for")))
    drawn = []
    for _ in range(batches):
        drawn.append(study.draw(60))
        assert study.draw(60).equals(drawn[-1])
        study.add_labels(labelled(drawn[-1]))
    return study, drawn


def test_a_focus_draws_posts_by_their_worth_and_weighs_them_back(posts):
    study, drawn = aimed_study(posts, 5)
    assert (pd.concat(drawn[2:])["truth"] == "for").mean() > 0.19
    found = study.shares(population="corpus").iloc[0]
    assert found["low"] < 1 / 8 < found["high"] < 0.16 and found["n"] == 300
    assert pd.concat(aimed_study(posts, 5)[1]).equals(pd.concat(drawn))


@pytest.mark.parametrize(("size", "batches"), [(1500, 5), (400, 5), (400, 6)])
def test_aimed_posts_are_not_taken_for_a_simple_random_sample(posts, size, batches):
    posts = posts[:size]
    study, drawn = aimed_study(posts, 0)[0], aimed_study(posts, batches)[1]
    with pytest.raises(Refusal, match="same batches as before"):
        study.add_labels(labelled(pd.concat(drawn)), random=True)
    study.add_labels(labelled(posts.sample(60 * batches, random_state=0)), random=True)
    assert study.shares()["n"][0] == 60 * batches


def test_nor_are_a_few_of_them_among_a_true_sample(posts):
    study, sample = aimed_study(posts, 0)[0], posts.sample(300, random_state=0)
    study.add_labels(
        labelled(sample.assign(truth=np.where(sample.index % 8, "against", "for"))), True
    )
    both = pd.concat([sample, study.draw(60)])
    with pytest.raises(Refusal, match="same batches as before"):
        aimed_study(posts, 0)[0].add_labels(labelled(both), random=True)


def test_a_true_sample_is_taken_although_it_holds_the_much_copied_texts(posts):
    posts.loc[:999, "text"] = [f"Share this, number {n % 50}" for n in range(1000)]
    study = Study(posts, SCHEME | {"focus": "stance"})
    study.add_labels(labelled(posts.sample(200, random_state=0)), random=True)
    assert study.shares()["n"][0]


def test_a_draw_that_is_called_random_after_a_restart_keeps_its_copies_chances(posts):
    posts.loc[:749, ["text", "truth"]] = [(f"Share this, {n % 20}", "for") for n in range(750)]
    first, second = Study(posts, SCHEME), Study(posts, SCHEME)
    labels = labelled(first.draw(100))
    first.add_labels(labels)
    second.add_labels(labels, random=True)
    assert second.shares().equals(first.shares())
