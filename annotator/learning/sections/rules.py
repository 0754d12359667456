"""The conversion rules, as in Hasan and Ng's Table 1, and what the ILP did with them."""

from dataclasses import dataclass
from itertools import groupby

from django.db.models.functions import Left

from annotator.learning.models import Run
from annotator.learning.sections.scores import basis_of
from ml.models.debate.rules import MIN_PERCENT, MIN_POSTS, Rule
from ml.questions import STANCE
from ml.runs.report import Change, IlpReport

EXCERPT = 240  # characters


@dataclass(frozen=True)
class TopicRules:
    question: str
    support: Rule | None
    oppose: Rule | None

    @property
    def both(self) -> tuple[Rule | None, Rule | None]:
        return self.support, self.oppose


@dataclass(frozen=True)
class ChangedPost:
    change: Change
    key: str
    excerpt: str


@dataclass(frozen=True)
class RulesSection:
    topics: list[TopicRules]
    count: int
    ilp: IlpReport | None
    basis: str
    changes: list[ChangedPost]
    min_posts: int = MIN_POSTS
    min_percent: int = MIN_PERCENT


def rules_section(run: Run) -> RulesSection:
    report, topics = run.report, []
    ordered = sorted(report.rules, key=lambda rule: rule.question)
    for question, own in groupby(ordered, lambda rule: rule.question):
        by_opinion = {rule.opinion: rule for rule in own}
        topics.append(TopicRules(question, by_opinion.get("support"), by_opinion.get("oppose")))
    topics.sort(key=lambda topic: -sum(rule.posts for rule in topic.both if rule))
    basis = basis_of(report.groups[STANCE]) if report.ilp else ""
    return RulesSection(topics, len(report.rules), report.ilp, basis, _changed_posts(run))


def _changed_posts(run: Run) -> list[ChangedPost]:
    changes = run.report.ilp.changes if run.report.ilp else []
    rows = run.project.posts.filter(pk__in=[change.post for change in changes])
    posts = {pk: rest for pk, *rest in rows.values_list("id", "key", Left("text", EXCERPT + 1))}
    return [ChangedPost(change, *posts[change.post]) for change in changes if change.post in posts]
