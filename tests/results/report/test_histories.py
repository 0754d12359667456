"""After any history, the labels export gives the methods paragraph's numbers and the agreement."""

import io
import random
import re
from contextlib import suppress

import krippendorff
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from annotator.agreement.exclusion import set_excluded
from annotator.core.jobs.inline import finish_jobs
from annotator.files.exports.exporting import export
from annotator.files.imports.undoing import undo_import
from annotator.labelling.adjudication import decide, send_to_one_more
from annotator.labelling.assignment import find_state, next_posts
from annotator.labelling.tasks import preparing_jobs
from annotator.results.report.document import study_methods
from annotator.setup import curation
from annotator.setup.configuration import change_settings
from ml.gates import shut_by
from ml.refusal import Refusal
from tests.agreement.figures import agreement_document
from tests.factories import CODEBOOK, add_posts, debate_texts, make_member, make_project, submit
from tests.files.archive.contents import exported
from tests.files.imports.conftest import save, store  # noqa: F401

SCHEME = CODEBOOK | {"topics": {"min_posts": 2}}
SETTINGS = {
    "annotators_per_post": [1, 2, 2, 3],
    "overlap_share": [0.5, 1.0],
    "break_ties": [True, True, False],
    "shown_columns": [[], ["party"]],
    "consensus": ["majority", "weighted"],
}
GROUPS = ("stance", "topic", "choice:relevant", "choice:frame", "choice:strength")


class History:
    def __init__(self, seed, store):  # noqa: F811
        self.chance, self.store, self.files = random.Random(seed), store, []
        self.project = make_project(**SCHEME)
        self.admin = make_member(self.project, "owner", "admin")
        self.people = [make_member(self.project, it) for it in ["ann", "bo", "cy"][: 2 + seed % 2]]
        self.posts = add_posts(self.project, debate_texts(40), columns={"party": "left"})
        self.seen = set()  # the posts that were answered beside their party

    def step(self):
        steps = [self.label, self.revise, self.set, self.decide, self.ask, self.exclude]
        steps += [self.add_file, self.undo_file, self.curate]
        with suppress(Refusal):
            self.chance.choices(steps, [20, 5, 3, 4, 1, 1, 1.5, 0.7, 0.4])[0]()
        finish_jobs(preparing_jobs(self.project))
        for each in (self.project, *(it.project for it in (self.admin, *self.people))):
            each.refresh_from_db()

    def answer(self, person, state, questions):
        values = {it.key: self.project.describe(it.question).values for it in questions}
        answers = {key: self.chance.choice(own[:1] * 2 + own[:3]) for key, own in values.items()}
        kept = {key: it for key, it in answers.items() if not shut_by(key, state.gates, answers)}
        if submit(person, state.row.post_id, kept) and self.project.shown_columns:
            self.seen.add(state.row.post_id)

    def label(self):
        person = self.chance.choice(self.people)
        for state in next_posts(person):
            self.answer(person, state, state.open_to(person.pk))

    def revise(self):
        person = self.chance.choice(self.people)
        if own := list(person.annotations.filter(source=None).order_by("id")):
            state = find_state(self.project, self.chance.choice(own[-6:]).post_id)
            self.answer(person, state, state.revisable_by(person.pk))

    def set(self):
        name = self.chance.choice(list(SETTINGS))
        change_settings(self.admin, **{name: self.chance.choice(SETTINGS[name])})

    def labelled_post(self):
        posts = self.project.posts.exclude(annotations=None).order_by("id")
        return self.chance.choice(list(posts) or self.posts)

    def decide(self):
        before = agreement_document(self.project)
        answers = self.chance.choice(
            [{"choice:relevant": it} for it in ("yes", "no")] + [{"stance": "for"}]
        )
        saw_model = self.chance.random() < 0.4
        decide(self.admin, self.labelled_post(), answers, confirm=True, saw_model=saw_model)
        assert agreement_document(self.project) == before

    def ask(self):
        send_to_one_more(self.admin, self.labelled_post())

    def exclude(self):
        set_excluded(self.admin, self.chance.choice(self.people), self.chance.random() < 0.5)

    def add_file(self):
        rows = [
            f"{post.key},{self.chance.choice(self.people).name},{self.chance.choice('123')},"
            + self.chance.choice(["no", "no", "yes"])
            for post in self.chance.sample(self.posts, 4)
        ]
        content = "\n".join(["id,annotator,strength,suggested", *rows])
        self.files.append(self.store(self.project, content, "labels"))

    def undo_file(self):
        if self.files:
            job = undo_import(self.files.pop(self.chance.randrange(len(self.files))))
            finish_jobs(type(job).objects.filter(pk=job.pk))

    def curate(self):
        if self.chance.random() < 0.6:
            curation.merge_topics(self.admin, ["bus", "tax"])
        else:
            curation.set_hidden(self.admin, ["tax"], True)


def stated(pattern, paragraph):
    found = re.search(pattern, paragraph)
    return int(found[1]) if found else 0


def check_numbers(rows, paragraph):
    own = rows[rows.role == "annotator"]
    unasked = own[own.purpose != "tie-break"]
    expected = {
        r"In all, (\d+) annotator": own.annotator.nunique(),
        r"made (\d+) annotation": len(own.groupby(["id", "annotator"])),
        r"annotations? of (\d+) post": own.id.nunique(),
        r"Two or more annotators labelled (\d+)": sum(
            unasked.groupby("id").annotator.nunique() > 1
        ),
        r"After a disagreement, (\d+)": own[own.purpose == "tie-break"].id.nunique(),
        r"changed their answers on (\d+)": own[own.late == "yes"].id.nunique(),
        r"shown as suggestions on (\d+)": own[own.saw == "suggestion"].id.nunique(),
        r"The work of (\d+)": own[own.excluded == "yes"].annotator.nunique(),
        r"decision \((\d+)": rows[rows.role == "adjudicator"].id.nunique(),
        r"Decisions on (\d+)": rows[rows.purpose == "doubt"].id.nunique(),
    }
    assert {it: stated(it, paragraph) for it in expected} == expected
    drawn = own[own.reason.isin(["test", "random"])].id.nunique()
    assert "all drawn at random" in paragraph or stated(r"(\d+) were drawn", paragraph) == drawn
    if "a random 50%" in paragraph.lower():
        assert (own.overlap_share == "0.5").any()


def check_agreement(rows, document, paragraph):
    counted = rows[rows.agreement == "yes"].astype({"position": int})
    for group in GROUPS:
        own, found = counted[counted.question.str.startswith(group)], document[group]
        table = own.pivot(index=["id", "question"], columns="annotator", values="position")
        table = table[table.count(axis=1) > 1]
        assert found["n"] == len(table)
        if found["alpha"] is None:
            continue
        level = "ordinal" if found["ordered"] else "nominal"
        alpha = krippendorff.alpha(table.T.to_numpy(float), level_of_measurement=level)
        assert found["alpha"] == pytest.approx(alpha, abs=1e-5)
        for pair in (it for it in found["pairs"] if it["cohen"] is not None):
            kappa = cohen_kappa_score(*table[pair["annotators"]].dropna().T.to_numpy(int))
            assert pair["cohen"] == pytest.approx(kappa, abs=1e-5)
        if group == "stance":
            figure = float(re.search(r"(-?\d\.\d\d) on stance questions", paragraph)[1])
            assert figure == pytest.approx(kappa if len(found["pairs"]) == 1 else alpha, abs=0.0051)


def by_name(document):
    """A pair's order follows its annotators' ids, which a copy gives out anew."""
    for found in document.values():
        pairs = found["pairs"]
        found["pairs"] = {frozenset(it["annotators"]): (it["n"], it["observed"]) for it in pairs}
    return document


def rounded(found):
    if isinstance(found, dict):
        return {key: rounded(it) for key, it in found.items()}
    return round(found, 4) + 0 if isinstance(found, float) else found


@pytest.mark.slow
@pytest.mark.parametrize("seed", [2, 6, 13, 28, 35])
def test_the_export_bears_out_the_paragraph_and_the_agreement(db, store, seed):  # noqa: F811
    random.seed(seed)  # the queue picks its lane by chance
    history = History(seed, store)
    for _ in range(110):
        history.step()
    project = history.project
    content = b"".join(export(project, "labels").chunks)
    rows = pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)
    paragraph, document = study_methods(project).paragraph, agreement_document(project)
    assert sum(it["n"] for it in document.values()) > 10
    check_numbers(rows, paragraph)
    check_agreement(rows, document, paragraph)
    shown = rows[rows.columns_shown == "party"].id.nunique()
    assert shown == len(history.seen)
    assert "Beside each post" in paragraph or stated(r"Beside (\d+) post", paragraph) == shown

    store(project, content, "labels")
    assert b"".join(export(project, "labels").chunks) == content
    copy = make_project("copy", **SCHEME)
    store(copy, b"".join(export(project, "posts").chunks))
    store(copy, content, "labels")
    assert rounded(by_name(agreement_document(copy))) == rounded(by_name(document))
    if project.consensus == "majority":
        found = (sorted(map(str, exported(it, "consensus"))) for it in (project, copy))
        assert next(found) == next(found)
