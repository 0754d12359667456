"""Quotations, folds by thread, and the models that read authors, parents or characters."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from benchmarks.store import FileStore
from ml.data import Example, ModelOutput, ParsedPost
from ml.models.base import Context
from ml.models.characters.model import Characters
from ml.models.threads.model import EntailThreads, Threads
from ml.readers import ENTAILMENT_MODEL, MULTILINGUAL_ENTAILMENT_MODEL, Encoders
from ml.readers.presets import pick_encoders
from ml.runs.evaluation import Scorer
from ml.runs.folds import split_folds
from ml.runs.model_selection import Chooser
from ml.runs.pipeline import run
from ml.runs.system import System, answer
from ml.runs.trials import Experiment
from ml.text.features import post_features
from ml.text.lexicon import Lexicon, load_lexicon
from ml.text.parses import Parse
from ml.text.quotes import split_quotes
from tests.codebooks import make_codebook
from tests.factories import SIDES
from tests.ml.parsed import parse

TWO = ("for", "against")


@pytest.fixture
def context(tmp_path):
    """Its encoders cannot be loaded."""
    encoders = Encoders(FileStore(tmp_path / "outputs"), str(tmp_path), str(tmp_path))
    return Context(make_codebook(SIDES), load_lexicon(), encoders)


def example(number, text="Well, that is that.", **fields):
    post = ParsedPost(number, text, str(number), parse(text), **fields)
    return Example(post, {"stance": TWO[number % 2]})


def by_authors(numbers, authors=6):
    """The words say nothing, and each author keeps to a side."""
    return [
        example(n, author=f"a{n % authors}", thread=f"t{n // 4}", parent_text="So it goes.")
        for n in numbers
    ]


def train(context, training, test=()):
    return run(Experiment(context, training, test), Chooser(wait_for_encoders=False))


def sides(model, examples):
    return [it["stance"].value for it in answer(model, [each.post for each in examples])]


@pytest.mark.parametrize(
    ("text", "parent", "own"),
    [
        ("> Cars are a curse\nNot at all.", "", "Not at all."),
        ("[QUOTE=kim]Cars\nare a curse[/quote]Not at all.", "", "Not at all."),
        ("Cars are a curse on this town. No.", "I say: cars are a CURSE on this town!", "No."),
        ("汽车是这个城市的祸害。不对。", "我认为汽车是这个城市的祸害。", "不对。"),
        ("I agree. 3 > 2.", "I agree.", "I agree. 3 > 2."),
    ],
)
def test_quoted_words_are_not_the_authors_own(text, parent, own):
    assert split_quotes(text, parent)[0] == own


def test_a_thread_is_in_one_fold_unless_it_is_all_there_is():
    for training, held_out in split_folds(by_authors(range(40))):
        assert not {it.post.thread for it in training} & {it.post.thread for it in held_out}
    assert len(split_folds([example(n, thread="only") for n in range(10)])) == 5


def test_authors_are_used_where_they_help_and_no_test_label_leaks_through_one(context):
    training, test = by_authors(range(40)), by_authors(range(40, 72), authors=8)
    outcome = train(context, training, test)
    assert outcome.report.groups["stance"].model == "threads"
    flipped = [replace(it, consensus={"stance": TWO[1 - it.post.id % 2]}) for it in test]
    loaded = System.from_bytes(outcome.system.to_bytes(), context)
    for other in (train(context, training, flipped).test, loaded.predict([it.post for it in test])):
        for first, second in zip(outcome.test, other, strict=True):
            assert np.allclose(first["stance"].probabilities, second["stance"].probabilities)


def test_a_scores_interval_allows_for_threads_that_are_wrong_as_a_whole(context):
    def score(examples):
        wrong = (it.post.id % 2 != (it.post.id < 8) for it in examples)
        given = [{"stance": ModelOutput(TWO[side], np.ones(2), "")} for side in wrong]
        return Scorer(Experiment(context, [], examples), "stance").score(given)

    threads, alone = score(by_authors(range(40))), score([example(n) for n in range(40)])
    assert (threads.value, threads.n) == (alone.value, 40)
    assert threads.low < alone.low - 0.05


def test_an_authors_own_label_is_no_evidence_for_it(context):
    model = Threads("stance", context)
    model.fit([example(n, author=f"a{n}") for n in range(40)])
    assert model.heads["stance"].calibration[1] == pytest.approx(1)  # as before any label


@pytest.mark.parametrize(("partner", "agreement"), [(1, -1), (2, 1)])
def test_replies_place_an_author_who_has_no_label(context, partner, agreement):
    """Each author replies to one of the other side, or to one of their own."""
    replies = Counter({(f"a{n}", f"a{(n + partner) % 30}"): 5 for n in range(32)})
    context = replace(context, count_replies=lambda: replies)
    training = by_authors(range(24), authors=30)
    settings = Threads("stance", context).tune(training)
    assert settings == {"agreement": agreement}
    model = Threads("stance", context, settings)
    model.fit(training)
    assert sides(model, by_authors([30, 31], authors=32)) == list(TWO)


def test_a_reply_that_says_nothing_alone_is_read_against_its_parent(context):
    texts = ("Ban the cars.", "Keep the parking.")
    model = Threads("stance", context)
    model.fit([example(n, texts[n % 2]) for n in range(20)])
    replies = [example(n, "Nonsense!", parent_text=texts[1 - n]) for n in range(2)]
    assert sides(model, replies) == list(TWO)


def test_plain_english_posts_have_the_candidates_that_they_always_had(context):
    report = train(context, [example(n, subject="Cars", author=f"a{n}") for n in range(10)]).report
    assert report.groups["stance"].choice.entrants == ["unigram", "crdd", "crdd-ext1"]
    assert not any("English" in note or "threads" in note for note in report.notes)


@pytest.mark.parametrize(
    ("texts", "unseen"),
    [
        (("Autofrei bitte", "Parkplatz bitte"), ("#Autofreiheit", "#Parkplatznot")),
        (("我支持这件事", "我反对这件事"), ("大家都支持", "大家都反对")),
    ],
)
def test_characters_find_a_word_inside_another(context, texts, unseen):
    def examples(texts):
        posts = (ParsedPost(n, text, str(n), Parse(())) for n, text in enumerate(texts))
        return [Example(post, {"stance": TWO[post.id % 2]}) for post in posts]

    model, loaded = Characters("stance", context), Characters("stance", context)
    model.fit(examples(texts * 5))
    loaded.load(model.save())
    assert sides(loaded, examples(unseen)) == list(TWO)


def test_another_language_gets_characters_and_a_note_on_what_is_english(context):
    german = replace(context, codebook=make_codebook(SIDES, language="de"))
    report = train(german, [example(n) for n in range(10)]).report
    assert "characters" in report.groups["stance"].choice.entrants
    assert sum("sentiment lexicon, cue words" in note for note in report.notes) == 1
    assert pick_encoders("balanced", "de", False).entailment == MULTILINGUAL_ENTAILMENT_MODEL
    assert pick_encoders("balanced", "en", False).entailment == ENTAILMENT_MODEL


def test_the_lexicon_and_the_cue_words_are_not_applied_to_another_language():
    english = parse("But I love the tax.")

    def count(language, lexicon):
        return len(post_features(Parse(english.tokens, language), lexicon, "crdd-ext1").hashes)

    none = Lexicon({})
    assert count("de", load_lexicon()) == count("de", none) < count("en", none)
    assert count("en", none) < count("en", load_lexicon())


def test_the_fast_model_learns_words_from_the_slow_ones_answers(context):
    """No labelled post has these words, and a stand-in for the encoder knows what they mean."""

    class Teacher(EntailThreads):
        def predict(self, posts):
            return [{"stance": np.eye(2)[post.id % 2]} for post in posts]

    unread = [example(n, ("Splendid plan.", "Dreadful plan.")[n % 2]).post for n in range(100, 160)]
    fast = Teacher("stance", context, {"agreement": 0}).student(by_authors(range(24)), unread[2:])
    assert [it["stance"].argmax() for it in fast.predict(unread[:2])] == [0, 1]
    assert min(it["stance"].max() for it in fast.predict(unread[:2])) > 0.8


def test_intervals_allow_for_authors_who_are_hard_to_read_as_a_whole(context):
    def figures(author):
        examples = [example(n, author=author(n)) for n in range(200)]
        given = [
            {
                "stance": ModelOutput(
                    TWO[n % 2 != (n < 60)], np.roll([1.0, 0], n % 2 != (n < 60)), ""
                )
            }
            for n in range(200)
        ]
        scorer = Scorer(Experiment(context, [], examples), "stance")
        assert scorer.clustered_by == ["author"] * bool(author(0))
        found = scorer.by_value(given)[0].recall, scorer.calibration(given)[0].accuracy
        return scorer.score(given), scorer.against_single_answers(given), *found

    prolific = figures(lambda n: f"{'aA'[n % 3 > 0]}{n // 20}")
    for wide, narrow in zip(prolific, figures(lambda n: ""), strict=True):
        assert (wide.value, wide.n) == (narrow.value, narrow.n)
        assert wide.low < narrow.low - 0.2 and narrow.high + 0.1 < wide.high <= 1
