"""What a program may rely on: commands, flags, routes, settings and the manual's examples.

Run from the root of a release's checkout, it prints that release's interface.
"""

import json
import os
import re
from pathlib import Path

import pytest

INTERFACE = "interface.json.xz"
DOCS = Path(__file__).parents[2] / "docs"


def examples(page):
    """The Python blocks of a page of the manual."""
    return re.findall(r"```python\n(.*?)```", page.read_text("utf-8"), re.DOTALL)


def released_examples(name):
    """Each version of a page's examples that a release had, by the last release that had it."""
    pages = sorted(Path(__file__).parent.glob(f"*/manual/{Path(name).name}"))
    last = {tuple(examples(page)): page.parts[-3] for page in pages}
    return {release: list(blocks) for blocks, release in last.items()}


def versions_of(name):
    """Today's examples on a page, and those of the releases where they differ."""
    today = examples(DOCS / name)
    older = {release: it for release, it in released_examples(name).items() if it != today}
    return [pytest.param(blocks, id=key) for key, blocks in ({"today": today} | older).items()]


def commands():
    """Each command's flags and positional arguments, with their choices."""
    from django.core.management import get_commands, load_command_class

    return {
        name: {
            flag: sorted(map(str, action.choices or []))
            for action in load_command_class(app, name).create_parser("", name)._actions
            for flag in action.option_strings or [action.dest]
        }
        for name, app in get_commands().items()
        if app.startswith("annotator")
    }


def routes():
    from tests.routes.table import ROUTES

    return ROUTES


def stored_names():
    """Names that stand in databases and scripts."""

    from annotator.core.jobs.kinds import KINDS

    return [
        *(f"job {name}" for name in KINDS),
        *(
            f"variable {name}"
            for name in re.findall(r"STANCELOOP_\w+", Path("annotator/settings.py").read_text())
        ),
    ]


if __name__ == "__main__":
    import django

    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    parts = (commands, routes, stored_names)
    api = json.loads(Path("docs/openapi.json").read_text("utf-8"))
    print(json.dumps({part.__name__: part() for part in parts} | {"api": api}))
