import pytest
from django.urls import reverse

from annotator.api.urls import of_project
from annotator.projects.models import Annotator
from tests.factories import add_labels, add_posts, debate_texts, make_member, make_project

# Each of a project's routes, with the page that does the same thing.
PAGES = {
    "project": "setup:overview",
    "imports": "files:files",
    "import": "files:files",
    "undo_import": "files:files",
    "delete_project": "setup:delete",
    "export": "files:files",
    "posts": "results:posts",
    "post": "results:posts",
    **dict.fromkeys(("star", "stars", "starred"), "files:starred"),
    "next": "labelling:label",
    "skip": "labelling:label",
    "annotations": "labelling:label",
    "crowd": "crowd:settings",
    **dict.fromkeys(("study_link", "participants", "participant"), "crowd:participants"),
    **dict.fromkeys(("checks", "add_check", "confirm_check", "remove_check"), "crowd:checks"),
    "adjudications": "agreement:disputes",
    "agreement": "agreement:dashboard",
    "runs": "learning:scores",
    "cancel_run": "learning:scores",
    "run": "learning:scores",
    "restore_run": "learning:scores",
    "rules": "learning:scores",
    "shares": "results:results",
    "group_shares": "results:split",
    "trend": "results:split",
    "compare": "results:compare",
    "compare_pairs": "results:compare",
    "dividing_topics": "results:dividing_topics",
    "regress": "results:regression",
    "effect": "results:effect",
    "plan": "results:plan",
    "oversample": "results:plan",
    "replication": "results:paper",
    **dict.fromkeys(("choices", "choice", "remove_choice"), "setup:questions"),
    "stance_gate": "setup:settings",
    "frozen": "results:frozen",
    "frozen_file": "results:frozen",
    "codebook": "setup:settings",
    **dict.fromkeys(("examples", "recode", "POST rounds"), "setup:settings"),
    "rounds": "setup:rounds",
    "next_study": "setup:settings",
    "waves": "learning:scores",
    "focus": "setup:settings",
    "consensus": "setup:settings",
    "language": "setup:settings",
    "models": "setup:settings",
    "predictions": "results:posts",
    "outside": "learning:outside",
    "remove_outside": "learning:outside",
    "llm": "learning:ask_language_model",
    "preview_llm": "learning:ask_language_model",
    "stop_llm": "learning:ask_language_model",
    "predict": "learning:try_text",
    "predicted": "learning:try_text",
    "try_wording": "learning:try_wording",
    "tried_wording": "learning:try_wording",
    "drift": "agreement:over_time",
    "jobs": "agreement:dashboard",
    "job": "agreement:dashboard",
}
PARTS = {"id": 1, "frozen_id": 1, "file": "report.html", "table": "posts", "extension": "csv"}


def operations(slug="town", **parts):
    for route in of_project:
        own = {name: (PARTS | parts)[name] for name in route.pattern.converters}
        path = reverse(f"api:{route.name}", kwargs={"slug": slug, **own})
        for method in {"get", "post"} & set(dir(route.callback.view_class)):
            yield route.name, method.upper(), path


@pytest.mark.parametrize("role", ["annotator", "reviewer", "admin"])
@pytest.mark.slow
def test_each_route_admits_the_roles_that_its_page_admits(project, role, api_of, client_of):
    member = make_member(project, "someone", role)
    api, browser = api_of(member), client_of(member)
    pages = {page: browser.get(reverse(page, args=["town"])) for page in set(PAGES.values())}
    for name, method, path in operations():
        is_refused = api.generic(method, path).status_code == 403
        page = PAGES.get(f"{method} {name}", PAGES[name])
        assert is_refused == (pages[page].status_code == 403), (method, path)


def test_outsiders_and_removed_members_find_nothing(alice, outsider, api_of, client):
    Annotator.objects.update(is_removed=True)
    for api in (api_of(outsider), api_of(alice)):
        assert api.get("/api/v1/projects/").json()["results"] == []
        assert {api.generic(method, path).status_code for _, method, path in operations()} == {404}
    assert {client.generic(method, path).status_code for _, method, path in operations()} == {401}


def test_an_id_of_another_project_finds_nothing(project, api_of):
    [post] = add_posts(project, debate_texts(1))
    api = api_of(make_member(make_project("other"), "rival", "admin"))
    ids = {"post": post.pk, "skip": post.pk, "import": post.source_id}
    for wanted, pk in (ids | {"job": project.jobs.first().pk}).items():
        [(method, path)] = [each[1:] for each in operations("other", id=pk) if each[0] == wanted]
        assert api.generic(method, path).status_code == 404
    body = {"post": post.pk, "answers": {"stance": "for"}}
    for route in ("annotations", "adjudications"):
        assert api.post(f"/api/v1/projects/other/{route}/", body).status_code == 422


def test_an_annotator_sees_no_other_answers(project, alice, bob, reviewer, api_of):
    [post] = add_posts(project, debate_texts(1))
    for name in ("alice", "bob"):
        add_labels(project, name, post, {"stance": "for"})

    def seen_by(member, query=""):
        rows = api_of(member).get(f"/api/v1/projects/town/annotations/{query}").json()["results"]
        return [row["annotator"] for row in rows]

    assert seen_by(alice) == ["alice"]
    assert seen_by(alice, "?annotator=bob") == []
    assert seen_by(reviewer) == ["alice", "bob"]


def test_only_an_admin_makes_a_project(owner, alice, api_of):
    body = {"slug": "parks", "scheme": {"title": "Parks", "targets": ["dogs"]}}
    assert api_of(alice).post("/api/v1/projects/", body).status_code == 403
    made = api_of(owner).post("/api/v1/projects/", body).json()
    assert (made["role"], made["scheme"]["targets"]) == ("admin", ["dogs"])
    assert "already" in api_of(owner).post("/api/v1/projects/", body).json()["error"]
