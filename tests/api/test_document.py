"""`docs/openapi.json` is a promise. docs/api.md says how to write it again after an addition."""

import json
from pathlib import Path

import pytest

COMMITTED = json.loads((Path(__file__).parents[2] / "docs/openapi.json").read_text("utf-8"))


# What a program cannot tell from the outside.
UNSEEN = {"description", "tags", "title", "examples", "format", "readOnly", "x-spec-enum-id"}
# These rule out only the null character and the empty text, in several spellings.
UNSEEN |= {"pattern", "minLength"}
# They bind a request, and are no promise about a response.
LIMITS = {"default", "minimum", "maximum", "maxLength", "minItems"}


def facts(document):
    """Each leaf with the way to it from its route, however the schemas are named and nested."""

    def walk(node, place):
        if isinstance(node, list):
            for inner in node:
                name = [inner["name"]] if isinstance(inner, dict) and "name" in inner else []
                yield from walk(inner, (*place, *name))
        elif not isinstance(node, dict):
            yield (*place, node)
        else:
            for key, inner in node.items():
                if key == "properties":
                    for name, schema in inner.items():
                        yield from walk(schema, (*place, f".{name}"))
                elif key == "$ref":
                    yield from walk(document["components"]["schemas"][inner.split("/")[-1]], place)
                elif key in ("anyOf", "oneOf", "allOf"):
                    yield from walk(inner, place)
                elif key == "patternProperties":
                    yield from walk(list(inner.values()), (*place, "additionalProperties"))
                elif "responses" in place and (key in LIMITS or inner is False):
                    continue
                elif key not in UNSEEN:
                    yield from walk(inner, (*place, key))

    return walk(document["paths"], ())


@pytest.fixture
def served(client):
    document = client.get("/api/v1/openapi.json").json()
    assert document.pop("servers") == [{"url": "/"}]
    return document


def test_no_route_or_field_has_gone(served):
    assert set(facts(COMMITTED)) - set(facts(served)) == set()


def test_the_committed_document_has_every_addition(served):
    assert set(facts(served)) - set(facts(COMMITTED)) == set()


def test_a_field_that_goes_is_noticed(served):
    del served["components"]["schemas"]["Post"]["properties"]["text"]
    gone = set(facts(COMMITTED)) - set(facts(served))
    assert [(it[0], *it[-3:]) for it in gone] == [
        ("/api/v1/projects/{slug}/posts/", ".text", "type", "string")
    ]


def test_the_reference_page_lists_the_routes(alice, page_of):
    page, refusals = page_of(alice), []
    page.on("console", lambda message: message.type == "error" and refusals.append(message.text))
    page.set_default_timeout(120_000)
    page.goto("/api/")
    page.locator('[data-path="/api/v1/projects/{slug}/shares/"]').click()
    page.get_by_role("button", name="Try it out").wait_for()
    assert refusals == []
