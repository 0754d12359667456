"""What the commands that import a file share."""

import shlex
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from annotator.core.jobs.inline import finish_jobs
from annotator.core.requests import add_flags, read_flags
from annotator.corpus.languages import check_language, tagger_note
from annotator.corpus.topics import lacks_key_topics
from annotator.files.downloads import save
from annotator.files.exports.exporting import download
from annotator.files.exports.tables import faults_table
from annotator.files.imports.faults import Fault, FaultyFile
from annotator.files.imports.importing import import_file
from annotator.files.imports.mapping import FileMapping
from annotator.files.imports.matching.entries import EMPTY_TEXT
from annotator.labelling.tasks import preparing_jobs
from annotator.learning.outside.borrowing import finish_answers
from annotator.projects.commands import StanceloopCommand, existing_file, find_project
from ml.refusal import Refusal


class ImportCommand(StanceloopCommand):
    kind: str

    def add_arguments(self, parser: ArgumentParser) -> None:
        add = parser.add_argument
        add("slug", help="the project's short name")
        add("file", help="a table, JSON or text file, packed or not, or a platform's export")
        add_reading(parser)
        add("--no-wait", action="store_true", help="leave the parsing to a worker")

    def handle(self, slug: str, file: str, **options: Any) -> None:
        project, mapping = find_project(slug), read_mapping(options)
        try:
            source = import_file(project, self.kind, existing_file(file), mapping)
        except FaultyFile as refusal:
            raise Refusal(explained(refusal, options)) from None
        self.stdout.write(source.message)
        if options["no_wait"]:
            return
        finish_jobs(preparing_jobs(project))
        finish_answers(project)
        check = check_language(project, source)
        for remark in filter(None, [check.warning, source.post_count and tagger_note(project)]):
            self.stderr.write(str(remark))
        if check.suggestion:
            self.stderr.write(
                f"You can switch to {check.suggestion_name} in the project's settings."
            )
        if source.post_count and lacks_key_topics(project):
            self.stderr.write(
                f"There are no key topics yet: no phrase is in {project.min_posts} posts. "
                "Import more posts, or lower min_posts in the project's settings."
            )


def add_reading(parser: ArgumentParser, *left_out: str) -> None:
    """The options that say how a file is read."""
    pairs = {"action": "append", "default": [], "type": _pair}
    spellings: dict[str, Any] = {
        "columns": pairs
        | {"flag": "--column", "metavar": "NAME=USE", "help": "Such as Tweet=text. Repeat it."},
        "values": pairs
        | {"flag": "--value", "metavar": "WORD=VALUE", "help": "Such as FAVOR=support. Repeat it."},
        "where": {"metavar": "COLUMN=VALUE"},
        "header_row": {"type": _count},
        "sample": {"type": _count},
    }
    add_flags(parser, FileMapping, **spellings | dict.fromkeys(left_out))
    parser.add_argument(
        "--faults", metavar="FILE", type=Path, help="list the file's faults here, as CSV"
    )


def read_mapping(options: dict[str, Any]) -> FileMapping:
    return read_flags(
        FileMapping, options | {it: dict(options[it]) for it in ("columns", "values")}
    )


def explained(refusal: FaultyFile, options: dict[str, Any]) -> str:
    """Its message with the options that would help. `--faults` gets the whole list."""
    if options["faults"]:
        save(download("", faults_table(refusal.faults), "csv").chunks, options["faults"])
    return "\n".join([str(refusal), *_hints(refusal.faults)])


def _hints(faults: list[Fault]) -> Iterator[str]:
    if any(fault.cause == EMPTY_TEXT for fault in faults):
        yield "To leave out the rows without a text, add --skip-empty."
    if unknown := next((fault for fault in faults if fault.family), None):
        yield f"To say what a word means, add --value {shlex.quote(unknown.word)}=VALUE."


def _count(option: str) -> int:
    if not option.isdecimal() or int(option) < 1:
        raise ArgumentTypeError(f"“{option}” is not a whole number from 1 up")
    return int(option)


def _pair(option: str) -> tuple[str, str]:
    name, equals, meaning = option.rpartition("=")
    if not equals:
        raise ArgumentTypeError(f"“{option}” needs an equals sign")
    return name, meaning
