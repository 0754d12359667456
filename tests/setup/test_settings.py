import pytest
from django.apps import apps
from django.core.management import CommandError, call_command
from django.urls import reverse

from annotator.api.tokens import create_token
from annotator.core.jobs.inline import finish_jobs
from annotator.core.jobs.models import Job
from annotator.corpus.models import StoredParse
from annotator.labelling.assignment import next_posts
from annotator.labelling.flags import raise_flag
from annotator.projects.access import may_create_projects
from annotator.setup.curation import merge_topics
from annotator.setup.tasks import finish_deletions
from tests.factories import add_posts, debate_texts, label_next, make_project
from tests.setup.pages import address, asked, settle


@pytest.fixture
def save(project, owner, client_of):
    """Sends the settings form as it is shown, with some fields changed."""

    def send(**changes):
        client = client_of(owner)
        shown = {
            field.name: field.value() for field in client.get(address("settings")).context["form"]
        }
        data = {name: value for name, value in (shown | changes).items() if value is not None}
        text = client.post(address("settings"), data, follow=True).text
        settle(project)
        return text

    return send


def test_saving_the_form_as_it_is_changes_nothing(project, save):
    assert "The settings are saved" in save()
    assert project.actions.count() == 1 and project.revision == 0


def test_the_loops_settings_are_saved_and_logged(project, owner, save, client_of):
    save(retrain_every=0, selection="random", show_suggestions=True)
    assert (project.retrain_every, project.selection, project.show_suggestions) == (
        0,
        "random",
        True,
    )
    page = client_of(owner).get(address("log"), {"q": "suggestions\x00"}).context["page"]
    assert [(a.actor, a.summary) for a in page] == [("owner", "Changed suggestions from off to on")]


def test_more_annotators_per_post_reopens_a_finished_post(project, owner, alice, bob, save):
    [post] = add_posts(project, debate_texts(1))
    assert [label_next(person) for person in (alice, bob, owner)] == [post.pk, post.pk, None]
    save(annotators_per_post=3, test_share=0.5)
    assert label_next(owner) == post.pk and project.test_share == 0.2


def test_a_setting_that_would_strand_answers_is_refused(project, alice, save):
    add_posts(project, debate_texts(2))
    label_next(alice)
    assert "so it cannot go" in save(side_for="", side_against="", title="New")
    assert "cannot be turned off" in save(has_topics=False, title="New")
    assert "a sentence for both sides" in save(side_for="", title="New")
    assert project.title == "Town centre" and project.actions.count() == 1


def test_a_small_corpus_says_so_and_offers_the_setting(project, owner, alice, save, client_of):
    save(min_posts=10)
    add_posts(project, debate_texts(3))
    labelled = project.posts.get(pk=label_next(alice))
    client = client_of(owner)
    text = client.get(address("overview")).text
    assert "too small to have key topics" in text and address("min_posts") in text
    assert "too small" not in client.post(address("min_posts"), {"min_posts": 2}, follow=True).text
    settle(project)
    assert "topic:bus" in asked(project, labelled) and next_posts(alice)[0].row.post == labelled


def test_guidelines_are_previewed_saved_and_safe(project, owner, alice, client_of):
    data = {"guidelines": "**Read**\r\n\r\n<script>x</script> [a](javascript:x) ![b](/c.png)"}
    preview = client_of(owner).post(address("guidelines"), data | {"preview": ""}).text
    assert "not saved yet" in preview and not project.actions.filter(kind="edit_guidelines")
    client_of(owner).post(address("guidelines"), data)
    for text in (preview, client_of(alice).get(reverse("labelling:label", args=["town"])).text):
        assert "<strong>Read</strong>" in text and "&lt;script&gt;x" in text
        assert 'href="javascript' not in text and 'src="/c.png' not in text


def test_deleting_asks_for_the_name_and_says_what_goes(project, owner, alice, client_of):
    add_posts(project, debate_texts(3))
    label_next(alice)
    text = client_of(owner).post(address("delete"), {"name": "Town"}).text
    assert "Nothing was deleted" in text and "<li>3 posts</li>" in text
    assert f"<li>{alice.annotations.get().answers.count()} answers</li>" in text
    assert client_of(alice).get(address("overview")).status_code == 200


def test_deleting_erases_the_project_and_leaves_the_others(project, owner, alice, client_of):
    def count_rows():
        models = [m for m in apps.get_models() if m.__module__.startswith("annotator")]
        return {model: model._base_manager.count() for model in models}

    before = count_rows()
    add_posts(make_project("other"), debate_texts(2))
    others = {model: count - before[model] for model, count in count_rows().items()}
    add_posts(project, debate_texts(3))
    raise_flag(alice, label_next(alice), "Is this irony?")
    merge_topics(owner, ["bus", "tax"])
    client = client_of(owner)
    client.post(address("delete"), {"name": "Town centre"})
    assert client.get(address("overview")).status_code == 404
    Job.objects.filter(kind="erase_project").update(status="failed")
    finish_deletions()
    finish_jobs(Job.objects.filter(status="waiting"))
    assert count_rows() == others and StoredParse.objects.count() == 2
    owner.user.refresh_from_db()
    assert may_create_projects(owner.user) and make_project("town")


def test_the_command_deletes_only_when_told_to(project, alice, capsys):
    add_posts(project, debate_texts(3))
    label_next(alice)
    with pytest.raises(CommandError, match=r"3 posts.*add --yes"):
        call_command("delete_project", "town")
    assert project.posts.count() == 3
    call_command("delete_project", "town", "--yes")
    assert "Deleted “Town centre”" in capsys.readouterr().out
    assert not type(project).with_deleted.exists() and not StoredParse.objects.exists()


def test_the_route_deletes_only_with_the_name(project, owner, client):
    add_posts(project, debate_texts(3))
    headers = {"Authorization": f"Bearer {create_token(owner.user, 'script')}"}

    def delete(name):
        route = "/api/v1/projects/town/delete/"
        return client.post(route, {"name": name}, "application/json", headers=headers)

    assert delete("other").status_code == 422
    assert delete("town").json()["posts"] == 3
    assert delete("town").status_code == 404
