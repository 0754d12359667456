"""No sequence of curation, scheme and membership changes loses an answer."""

import random
from contextlib import suppress
from functools import partial

import pytest

from annotator.agreement.exclusion import set_excluded
from annotator.labelling.adjudication import decide
from annotator.labelling.assignment import next_posts
from annotator.labelling.models import Answer
from annotator.setup import codebook, curation, team
from ml.refusal import Refusal
from tests.agreement.figures import agreement_document
from tests.factories import add_posts, make_member, make_project, submit
from tests.setup.pages import consensus, settle

NOUNS = ["bus", "coach", "tram", "tax", "road"]
STEPS = 30


class Study:
    """A small labelled project. Each change picks its own subject, and returns its undoing."""

    def __init__(self, seed):
        self.chance = chance = random.Random(seed)
        self.project = make_project(tags={"anger": "", "hope": ""}, targets=["the mayor"])
        self.admin = make_member(self.project, "owner", "admin")
        self.people = [make_member(self.project, name) for name in ("alice", "bob", "carol")]
        texts = [
            "I like the {} and the {} so much, but not the {}.".format(*chance.sample(NOUNS, 3))
            for _ in range(10)
        ]
        self.posts = add_posts(self.project, texts)
        for _ in range(12):
            self.label()
        decide(self.admin, self.project.annotations.first().post, {"stance": "for"}, confirm=True)

    def label(self):
        person = self.chance.choice(self.people)
        for state in next_posts(person):
            values = {q.key: self.project.values(q.question.kind) for q in state.open_to(person.pk)}
            answers = {key: self.chance.choice(own) for key, own in values.items()}
            submit(person, state.row.post_id, answers)

    def change(self):
        """A refused change counts as none, so it must have changed nothing."""
        with suppress(Refusal):
            return self.chance.choice([self.curate, self.curate, self.alter, self.staff])()
        return None

    def curate(self):
        chance = self.chance
        one, some, flag = chance.choice(NOUNS), chance.sample(NOUNS, 3), chance.random() < 0.5
        change, *arguments = chance.choice(
            [
                (curation.set_hidden, [one], flag),
                (curation.merge_topics, some),
                (curation.merge_topics, some[:2]),
                (curation.split_topic, one),
                (curation.rename_topic, one, chance.choice([*NOUNS, "transit", "levy"])),
                (curation.set_pinned, chance.choice([one, "so much"]), flag),
            ]
        )
        action = change(self.admin, *arguments)
        if action and chance.random() < 0.2:
            for is_undone in (True, False):
                curation.set_undone(self.admin, action, is_undone)
        return action and partial(curation.set_undone, self.admin, action, True)

    def alter(self):
        admin, name = self.admin, self.chance.choice(["doubt", "joy", "anger", "the police"])
        rows = self.project.questions.filter(kind__in=["tag", "target"]).order_by("id")
        row = self.chance.choice(list(rows))
        old_name, was_retired = row.name, row.is_retired
        match self.chance.choice(["add", "rename", "retire"]):
            case "add":
                added = codebook.add_question(admin, row.kind, name)
                return partial(self.set_aside, added)
            case "rename":
                codebook.edit_question(admin, row, name)
                return partial(codebook.edit_question, admin, row, old_name)
        codebook.set_retired(admin, row, not was_retired)
        return partial(codebook.set_retired, admin, row, was_retired)

    def set_aside(self, question):
        """Its name is freed too, since undoing an earlier rename may need it."""
        codebook.set_retired(self.admin, question, True)
        codebook.edit_question(self.admin, question, f"set aside {question.pk}")

    def staff(self):
        person = self.chance.choice(self.people)
        person.refresh_from_db(fields=["role", "is_excluded"])
        admin, role = self.admin, person.role
        match self.chance.choice(["exclude", "remove", "role"]):
            case "exclude":
                set_excluded(admin, person, not person.is_excluded)
                return partial(set_excluded, admin, person, person.is_excluded)
            case "remove":
                team.remove_member(admin, person)
            case "role":
                team.set_role(admin, person, self.chance.choice(["reviewer", "admin"]))
        return partial(team.set_role, admin, person, role)

    def stored(self):
        columns = "annotation__post", "annotation__annotator", "annotation", "question", "value"
        return set(Answer.objects.values_list(*columns))

    def figures(self):
        settle(self.project)
        return agreement_document(self.project), consensus(self.project)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4))
def test_undoing_every_change_restores_agreement_and_consensus(db, seed):
    study = Study(seed)
    stored, figures, undoings = study.stored(), study.figures(), []
    for _ in range(STEPS):
        undoings.append(study.change())
        assert study.stored() == stored
    assert study.figures() != figures
    for undo in filter(None, reversed(undoings)):
        undo()
    assert study.stored() == stored and study.figures() == figures


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(4, 7))
def test_answers_that_are_given_between_changes_outlive_them(db, seed):
    study = Study(seed)
    undoings, stored = [], study.stored()
    for _ in range(STEPS):
        undoings.append(study.change())
        settle(study.project)
        study.label()
        assert stored <= study.stored()
        stored = study.stored()
    for undo in filter(None, reversed(undoings)):
        undo()
    questions = study.project.questions.filter(is_retired=False)
    keys = {question.pk: question.key for question in questions}
    assert study.stored() == stored
    counted = {(post, keys[question]) for post, _, _, question, _ in stored if question in keys}
    assert consensus(study.project).keys() == counted
