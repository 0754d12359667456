import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from annotator.core.jobs.inline import finish_jobs
from annotator.core.jobs.running import run_job
from tests.factories import add_labels, add_posts, debate_texts

TOWN = "/api/v1/projects/town/"


def upload(api, content, **fields):
    file = SimpleUploadedFile("posts.csv", content.encode())
    return api.post(f"{TOWN}imports/", {"file": file, **fields}, format="multipart")


def test_paging_gives_each_row_once_while_rows_come_and_go(project, reviewer, api_of):
    posts = add_posts(project, ["The same words."] * 5)
    api, keys, address = api_of(reviewer), [], f"{TOWN}posts/?limit=2&search=SAME"
    while address:
        page = api.get(address).json()
        keys += [row["key"] for row in page["results"]]
        address = page["next"]
        if len(keys) == 2:
            add_posts(project, ["The same again.", "Other words."])
            posts[0].delete()
    assert keys == ["p0", "p1", "p2", "p3", "p4", "p5"]


def test_an_upload_is_accepted_then_polled(project, owner, api_of):
    api = api_of(owner)
    mapping = json.dumps({"columns": {"Says": "text", "Side": "stance"}, "values": {"Y": "for"}})
    accepted = upload(api, "id;Says;Side\n007;Yes, ban it;Y\n", mapping=mapping)
    assert accepted.status_code == 202
    assert api.get(accepted["Location"]).json()["status"] == "storing"
    assert api.get(f"{TOWN}posts/").json()["results"] == []
    finish_jobs(project.jobs.all())
    assert api.get(accepted["Location"]).json()["status"] == "ready"
    [post] = api.get(f"{TOWN}posts/?key=007").json()["results"]
    assert post["text"] == "Yes, ban it"
    assert api.get(f"{TOWN}posts/{post['id']}/").json()["consensus"] == {"stance": "for"}
    export = api.get(f"{TOWN}exports/posts.jsonl", headers={"Accept": "text/csv"})
    assert json.loads(export.getvalue())["id"] == "007"


def test_a_faulty_upload_names_its_row_and_adds_nothing(project, owner, api_of):
    api = api_of(owner)
    accepted = upload(api, "text,stance\nYes,for\nNo,banana\n")
    run_job(project.jobs.get().pk)
    outcome = api.get(accepted["Location"]).json()
    assert (outcome["status"], outcome["faults"][0]["row"]) == ("failed", 3)
    assert "banana" in outcome["faults"][0]["cause"]
    assert not project.posts.exists()


def test_labelling_holds_saves_once_and_skips(project, alice, api_of):
    api = api_of(alice)
    assert api.post(f"{TOWN}next/").json() == {"post": None, "state": "empty"}
    add_posts(project, debate_texts(2))
    post = api.post(f"{TOWN}next/").json()["post"]
    assert api.post(f"{TOWN}next/").json()["post"]["id"] == post["id"]
    [[start, end]] = next(q["spans"] for q in post["questions"] if q["question"] == "topic:tax")
    assert post["text"][start:end].endswith("tax")
    answers = {each["question"]: each["values"][0] for each in post["questions"]}
    body = {"post": post["id"], "answers": answers}
    refused = api.post(f"{TOWN}annotations/", body | {"answers": answers | {"stance": "banana"}})
    assert "“banana”" in refused.json()["error"]
    first, again = (api.post(f"{TOWN}annotations/", body) for _ in range(2))
    assert (first.status_code, again.status_code) == (201, 200)
    assert first.json() == again.json() and first.json()["answers"] == answers
    last = api.post(f"{TOWN}next/").json()["post"]["id"]
    assert api.post(f"{TOWN}posts/{last}/skip/").status_code == 204
    assert api.post(f"{TOWN}next/").json()["state"] == "finished"


def test_a_decision_becomes_the_consensus(project, reviewer, api_of):
    [post] = add_posts(project, debate_texts(1))
    add_labels(project, "alice", post, {"stance": "for"})
    api = api_of(reviewer)
    api.post(f"{TOWN}adjudications/", {"post": post.pk, "answers": {"stance": "against"}})
    assert api.get(f"{TOWN}posts/{post.pk}/").json()["consensus"] == {"stance": "against"}


@pytest.mark.slow
def test_a_run_is_polled_and_then_serves_rules_predictions_and_figures(project, owner, api_of):
    for number, post in enumerate(add_posts(project, debate_texts(20))):
        stance, opinion = [("for", "support"), ("against", "oppose")][number % 2]
        for name in ("alice", "bob"):
            add_labels(project, name, post, {"stance": stance, "topic:tax": opinion})
    api = api_of(owner)
    assert api.get(f"{TOWN}rules/").json() == {"run": None, "rules": []}
    accepted = api.post(f"{TOWN}runs/", {"model": "crdd-both"})
    assert (accepted.status_code, accepted.json()["lacks_worker"]) == (202, True)
    finish_jobs(project.jobs.all())
    run = api.get(accepted["Location"]).json()["result"]["run"]
    assert api.get(f"{TOWN}runs/{run}/").json()["scores"]["stance"]["model"] == "crdd-both"
    rules = api.get(f"{TOWN}rules/").json()["rules"]
    assert ("topic:tax", "support", "for") in [tuple(rule.values())[:3] for rule in rules]

    first = api.get(f"{TOWN}predictions/?limit=15").json()
    rows = first["results"] + api.get(first["next"]).json()["results"]
    assert sorted(row["key"] for row in rows) == sorted(f"p{number}" for number in range(20))
    for name in ("agreement", "shares"):
        printed = json.loads(call_command(name, "town", "--json"))
        assert api.get(f"{TOWN}{name}/").json() == printed != {}

    accepted = api.post(f"{TOWN}predict/", {"texts": ["I hate the bus and the tax is terrible."]})
    finish_jobs(project.jobs.all())
    [text] = api.get(accepted["Location"]).json()["result"]["texts"]
    assert {each["question"]: each["value"] for each in text["answers"]}["stance"] == "against"

    accepted = api.post(f"{TOWN}runs/", {})
    assert api.post(f"{TOWN}runs/cancel/").status_code == 204
    assert api.get(accepted["Location"]).json()["status"] == "cancelled"
    assert api.post(f"{TOWN}runs/{run}/restore/").json()["is_live"]
