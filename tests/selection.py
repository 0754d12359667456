"""Marks each test as `slow` or `database` by what it uses, so that nobody has to remember to."""

import inspect

import pytest
from hypothesis import is_hypothesis_test

DATABASE = {"django_db_setup", "db", "transactional_db", "live_server", "running_stack"}
# Fixtures and functions that start a browser or a process, load an encoder, train a run or commit.
SLOW = {
    *("browser", "live_server", "running_stack", "subprocess", "schemathesis"),
    *("Encoders", "small_encoder", "torch", "transformers", "encode_posts", "request_chunks"),
    *("request_run", "look", "run_jobs", "finish_predictions", "transactional_db"),
}


def pytest_ignore_collect(collection_path, config):
    """Importing an encoder's library takes seconds, so a quick run does not even collect these."""
    if config.option.markexpr == "not slow" and collection_path.suffix == ".py":
        return "\nimport transformers\n" in collection_path.read_text("utf-8") or None
    return None


def pytest_itemcollected(item):
    fixtures = [
        each.func for found in item._fixtureinfo.name2fixturedefs.values() for each in found
    ]
    used = set(item.fixturenames).union(*map(names_used, [item.function, *fixtures]))
    has_database = used & DATABASE or item.get_closest_marker("django_db")
    if has_database:
        item.add_marker(pytest.mark.database)
    used |= vars(item.module).keys() & {"transformers"}
    if used & SLOW or (has_database and is_hypothesis_test(item.function)):
        item.add_marker(pytest.mark.slow)


def names_used(function, seen=None):
    """The names in a function of the tests, and in the tests' helpers that it calls."""
    function, seen = inspect.unwrap(function), set() if seen is None else seen
    function = getattr(getattr(function, "hypothesis", None), "inner_test", function)
    if inspect.isfunction(function) and function.__module__.startswith("tests."):
        for name in set(_names_in(function.__code__)) - seen:
            seen.add(name)
            if inspect.isfunction(helper := function.__globals__.get(name)):
                names_used(helper, seen)
    return seen


def _names_in(code):
    yield from code.co_names
    for inner in filter(inspect.iscode, code.co_consts):
        yield from _names_in(inner)
