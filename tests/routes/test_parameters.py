"""A parameter or a flag that would be ignored is refused by name."""

import re
from html import unescape

import pytest
from django.core.management import CommandError, call_command, get_commands, load_command_class
from django.urls import resolve

from annotator.api.tokens import create_token
from annotator.core.requests import lists_of, options_of
from tests.routes.table import ROUTES, TABLE

OPERATIONS = [it for it in TABLE if ROUTES[it[0]].startswith("api/v1/projects/")]
FIGURES = """
    agreement:dashboard agreement:questions agreement:pairs agreement:annotators agreement:disputes
    learning:scores learning:score_details learning:runs learning:run learning:models
    learning:multilabel learning:learning learning:suggestions learning:outside files:export
    results:results results:topic_results results:split results:compare results:regression
    results:dividing_topics results:plan results:posts results:exhibit results:replication
    results:paper results:report results:two_way results:effect
""".split()  # noqa: SIM905


def test_every_route_refuses_an_unknown_or_repeated_parameter(owner, address_of, sender_for):
    send = sender_for(owner)
    for name, method in OPERATIONS:
        address = address_of(name)
        query = getattr(resolve(address).func.view_class, method.lower()).operation.query
        queries = {it: f"{it}=1&{it}=2" for it in options_of(query).keys() - lists_of(query)}
        for parameter, wrong in (queries | {"weights": "weights=x"}).items():
            response = send(method, f"{address}?{wrong}")
            assert response.status_code == 400, (name, method, wrong)
            assert f"“{parameter}”" in response.json()["error"], (name, method, wrong)


def test_a_page_of_figures_refuses_what_it_does_not_read_and_its_own_links_work(
    owner, address_of, sender_for
):
    send, links = sender_for(owner), set()
    for name in FIGURES:
        address = address_of(name)
        response = send("GET", f"{address}?weights=x")
        assert (response.status_code, "“weights”" in response.text) == (400, True), name
        shown = send("GET", address)
        for path, query in re.findall(
            r'href="([^"?]*)\?([^"#]+)', "" if shown.streaming else shown.text
        ):
            links.add(f"{path or address}?{unescape(query)}")
    assert len(links) > 20
    # Drawing a figure takes long, and its address differs from a table's in the format alone.
    links = [it for it in links if not re.search("format=(svg|pdf|png)", it)]
    assert [
        it for it in links if send("GET", it).status_code != (302 if "/next/" in it else 200)
    ] == []
    repeated = send("GET", address_of("agreement:dashboard") + "?kind=stance&kind=topic")
    assert (repeated.status_code, "“kind” is given 2 times" in repeated.text) == (400, True)


def test_a_form_with_a_file_refuses_an_unknown_field(owner, client, tmp_path):
    (path := tmp_path / "posts.csv").write_text("text\nBan cars.\n")
    headers = {"Authorization": f"Bearer {create_token(owner.user, 'test')}"}
    with path.open("rb") as file:
        form = {"file": file, "kinds": "labels"}
        response = client.post("/api/v1/projects/town/imports/", form, headers=headers)
    assert (response.status_code, "“kinds”" in response.json()["error"]) == (400, True)
    assert not owner.project.imports.exists()


@pytest.mark.parametrize(
    "line",
    [
        "shares town --weight a --weight b",
        "compare town stance for --by a --by b",
        "trend town stance for --over a --over b",
        "train town --model crdd --model unigram",
        "export town posts --format csv --format xlsx",
        "import_posts town posts.csv --sample 5 --sample 6",
        "ask_language_model town --cap 5 --cap 500",
    ],
)
def test_a_command_refuses_a_repeated_flag(line):
    with pytest.raises(CommandError, match=f"{line.split()[-2]}: is given more than once"):
        call_command(*line.split())


def test_every_command_prints_its_help():
    for name, app in get_commands().items():
        if app.startswith("annotator"):
            assert name in load_command_class(app, name).create_parser("", name).format_help()
