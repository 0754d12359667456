from argparse import ArgumentParser
from collections.abc import Iterator
from typing import Any

from annotator.core.jobs.inline import finish_jobs
from annotator.core.requests import build
from annotator.learning.wordings import TriedWordings, WordingRequest, request_wordings, verdict
from annotator.projects.commands import StanceloopCommand, find_project
from annotator.projects.models import Project
from ml.refusal import Refusal


class Command(StanceloopCommand):
    help = "Print the posts that the model finds most and least like each value's sentence."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("slug", help="the project's short name")
        parser.add_argument(
            "question", nargs="?", default="stance", help="or a choice's or a tag's name"
        )
        for name, said in (("first", "in place of the codebook's"), ("second", "to compare")):
            parser.add_argument(
                f"--{name}", action="append", default=[], metavar="VALUE=SENTENCE", help=said
            )
        parser.add_argument("--json", action="store_true", help="as JSON")

    def handle(self, slug: str, question: str, **options: Any) -> str:
        project = find_project(slug)
        sentences = {name: _by_value(options[name]) for name in ("first", "second")}
        job = request_wordings(project, build(WordingRequest, {"question": question} | sentences))
        finish_jobs(project.jobs.filter(pk=job.pk))
        job.refresh_from_db()
        tried = TriedWordings.model_validate(job.result)
        if options["json"]:
            return tried.model_dump_json(indent=2)
        return "\n".join(_lines(project, tried))


def _by_value(given: list[str]) -> dict[str, str]:
    if faulty := [it for it in given if "=" not in it]:
        raise Refusal(f"“{faulty[0]}” names no value. Write it as VALUE=SENTENCE.")
    return dict(it.split("=", 1) for it in given)


def _lines(project: Project, tried: TriedWordings) -> Iterator[str]:
    yield verdict(tried)
    for name, wording in zip(("First", "Second"), tried.wordings, strict=False):
        yield f"\n{name} wording"
        if it := wording.macro_f1:
            yield f"  Macro-F1 {it.value:.2f} ({it.low:.2f} to {it.high:.2f}, n = {it.n})"
        for own in wording.values:
            yield f"  {own.value}: {own.sentence} ({own.posts} posts)"
            for end, ranked in (("most", own.most), ("least", own.least)):
                for each in ranked:
                    text = " ".join(project.posts.get(pk=each.post).text.split())[:100]
                    yield f"    {end:<6}{each.probability:>5.0%}  {each.key}  {text}"
