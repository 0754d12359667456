"""A program written against a release keeps working."""

import ast
import json
import lzma
from pathlib import Path

import pytest

from tests.api.test_document import facts
from tests.release import interface

HERE = Path(__file__).parent


@pytest.fixture(params=sorted(it.parent.name for it in HERE.glob(f"*/{interface.INTERFACE}")))
def released(request):
    return json.loads(lzma.decompress((HERE / request.param / interface.INTERFACE).read_bytes()))


def test_every_command_takes_its_flags(released):
    now = interface.commands()
    for command, flags in released["commands"].items():
        for flag, choices in flags.items():
            assert not now[command][flag] or set(choices) <= set(now[command][flag]), flag


def test_every_route_has_its_address(released):
    assert set(released["routes"].values()) <= set(interface.routes().values())


def test_jobs_and_variables_keep_their_names(released):
    stored = {name for name in released["stored_names"] if not name.startswith(("app ", "table "))}
    assert stored <= set(interface.stored_names())


def test_the_api_has_every_route_and_field(released, client):
    served = client.get("/api/v1/openapi.json").json()
    lost = set(facts(released["api"])) - set(facts(served))
    # The changelog lists these defaults. The last two take what they took, and more.
    lost = {it for it in lost if not ("default" in it and {".check_mark", ".models"} & set(it))}
    assert {it for it in lost if not {".overlap_share", "by"} & set(it)} == set()


@pytest.mark.parametrize(
    "page", sorted(HERE.glob("*/manual/*.md")), ids=lambda it: f"{it.parts[-3]} {it.name}"
)
def test_the_imports_of_the_manuals_examples_resolve(page):
    """`tests/browser/test_api.py` and `tests/learning/test_registry.py` run them whole."""
    tree = ast.parse("\n".join(interface.examples(page)))
    imports = [it for it in ast.walk(tree) if isinstance(it, ast.Import | ast.ImportFrom)]
    assert imports
    exec(compile(ast.Module(imports, []), page, "exec"), {})
