"""Putting the dashboards' own sections into one file."""

import platform
from collections.abc import Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.safestring import mark_safe

from annotator import __version__
from annotator.agreement.charts import figures_chart
from annotator.files.downloads import Download
from annotator.labelling.versions import without_posts
from annotator.learning.models import Run
from annotator.learning.predictions.refreshing import live_run
from annotator.learning.sections.models import model_reach
from annotator.learning.sections.outside import outside_section
from annotator.learning.sections.rules import rules_section
from annotator.learning.sections.scores import scores_section
from annotator.projects.models import Project
from annotator.projects.questions import load_codebook
from annotator.results.report.chosen import chosen_pages
from annotator.results.report.disclosure import without_people
from annotator.results.report.facts import Facts, gather_facts
from annotator.results.report.history import gather_history
from annotator.results.report.methods import Methods, comparison_methods, write_methods
from annotator.results.sections.effects import EffectTable
from annotator.results.sections.shares import SharesSection, share_tables
from annotator.results.sections.tables import SampleFacts
from annotator.results.sections.topics import Topics, topics_section
from annotator.results.study import load_study
from ml.requests import Scope

TOPICS = 10
STYLES = ("static/stanceloop.css", "static/report.css")
LIBRARIES = ("spacy", "scikit-learn", "pulp", "torch", "transformers", "numpy")


def report(
    project: Project,
    scope: Scope | None = None,
    *,
    pseudonyms: bool = True,
    comparisons: Sequence[EffectTable] = (),
) -> Download:
    """It quotes no post, so that it can go where the corpus may not.

    Its shares and its methods are about the one `scope`. Each chosen analysis names its own.
    """
    scope = scope or Scope()
    chosen = [(it, exhibit) for it, exhibit, _ in chosen_pages(project)]
    analyses = [it for _, it in chosen if it]
    analyses += [it for it in comparisons if it not in analyses]
    facts, run = gather_facts(project, pseudonyms=pseudonyms), live_run(project)
    agreement = [it for it in load_study(project).agreement().groups if it.has_figures]
    study = load_study(project)
    shares, topics = share_tables(study, scope), topics_section(study, study.topics[:TOPICS], scope)
    methods = _methods(project, facts, shares, topics, scope)
    if tested := [it for it in analyses if isinstance(it, EffectTable) and it.is_tested_difference]:
        correction = max(tested, key=lambda it: len(it.rows)).correction
        methods = methods.followed_by(comparison_methods(correction))
    if pseudonyms:
        methods = replace(methods, paragraph=without_people(project, methods.paragraph))
    context = {
        "study": project,
        "made_at": timezone.now(),
        "stylesheet": mark_safe(
            "".join((settings.ASSETS_DIR / it).read_text("utf-8") for it in STYLES)
        ),
        "facts": facts,
        "history": gather_history(project),
        "guidelines": without_posts(project.guidelines),
        "pseudonyms": pseudonyms,
        "codebook": load_codebook(project),
        "agreement": [(it, figures_chart(it)) for it in agreement],
        "outside": outside_section(project),
        "shares": shares,
        "topics": topics,
        "analyses": [(it, isinstance(it, EffectTable)) for it in analyses],
        "unanswered": [it.title for it, exhibit in chosen if not exhibit],
        "methods": methods,
        "sample": shares.sample,
        "versions": {"Stanceloop": __version__, "Python": platform.python_version()}
        | {it: version(it) for it in LIBRARIES},
    }
    html = render_to_string("results/report/report.html", context | (_models(run) if run else {}))
    return Download(
        f"{project.slug}-report.html", "text/html; charset=utf-8", iter([html.encode()])
    )


def study_methods(project: Project, scope: Scope | None = None) -> Methods:
    study, scope = load_study(project), scope or Scope()
    facts, shares = gather_facts(project, pseudonyms=True), share_tables(study, scope)
    # Where other questions describe the sample, the topics would add nothing to the paragraph.
    topics = None if shares.tables else topics_section(study, study.topics[:TOPICS], scope)
    return _methods(project, facts, shares, topics, scope)


def _methods(
    project: Project, facts: Facts, shares: SharesSection, topics: Topics | None, scope: Scope
) -> Methods:
    agreement = [it for it in load_study(project).agreement().groups if it.has_figures]
    rows = [row for table in shares.tables for row in table.rows]
    rows += [row.overall for row in topics.rows] if topics else []
    study = load_study(project)
    keys = study.codebook.keys if shares.tables else []
    samples = {key: SampleFacts.of(study.evidence(key)) for key in keys}
    if topics and topics.sample and not samples:
        samples[topics.rows[0].question.key] = topics.sample
    return write_methods(project, facts, agreement, live_run(project), rows, samples, scope)


def _models(run: Run) -> dict[str, Any]:
    """Hasan and Ng's systems and rules are about topics, so without any they are left out."""
    scores = scores_section(run)
    return {
        "run": run,
        "scores": scores if run.can_have_rules else replace(scores, ablation=None),
        "rules": rules_section(run),
        "reach": {group: model_reach(run.project, it) for group, it in run.report.groups.items()},
    }
