import re

import pytest
from django.core.management import call_command
from django.urls import reverse

from annotator.api.tokens import create_token
from annotator.core.jobs.inline import finish_jobs
from annotator.corpus.languages import check_language, tagger_note
from annotator.corpus.models import Post, StoredParse
from annotator.corpus.parsing import lazy_parses, parse_texts, tag_texts
from annotator.corpus.taggers import LOADED_TAGGERS, load_tagger
from annotator.labelling.assignment import next_posts
from annotator.labelling.models import Answer, Queue
from annotator.labelling.questions import post_questions
from annotator.labelling.tasks import preparing_jobs
from annotator.projects.access import join
from annotator.projects.models import Role
from annotator.setup.configuration import change_settings
from ml.text.languages import phrase_pattern
from ml.text.topics import find_phrase, find_topics, resolve_overlaps
from tests.corpus.posts import posts_in
from tests.factories import add_posts, debate_texts, label_next, make_project


def highlights(post):
    """Each of a post's topics, with the words that are marked for it."""
    post = Post.objects.select_related("topics", "project").get(pk=post.pk)
    [questions] = post_questions(post.project, [post])
    spans = {each.question.name: each.spans for each in questions if each.question.kind == "topic"}
    return {name: [post.text[start:end] for start, end in own] for name, own in spans.items()}


@pytest.fixture
def no_pipeline(monkeypatch):
    monkeypatch.setattr("annotator.corpus.taggers.pipelines_for", lambda *_: ["xx_missing"])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "place", "topic", "words"),
    [("de", 8, "erneuerbare energie", "erneuerbaren Energien"), ("zh", 4, "电价", "电价")],
)
def test_a_trained_pipeline_finds_noun_phrases(db, language, place, topic, words):
    project = make_project(language=language)
    posts = add_posts(project, posts_in(language))
    assert highlights(posts[place])[topic] == [words]
    assert project.tagger.pipeline and not tagger_note(project)
    assert find_phrase(tag_texts(project, [posts[place].text])[0], topic)


@pytest.mark.parametrize(
    ("language", "place", "topic", "words"),
    [
        ("es", 0, "energía nuclear", "energía nuclear"),
        ("es", 4, "precio de la luz", "precio de la luz"),
        ("ar", 16, "الطاقة الشمسية", "الطاقة الشمسية"),
        ("zh", 0, "核电", "核电"),
    ],
)
@pytest.mark.slow
def test_word_lists_stand_in_and_say_so(db, no_pipeline, language, place, topic, words):
    project = make_project(language=language, topics={"min_posts": 4})
    posts = add_posts(project, posts_in(language))
    assert highlights(posts[place]).get(topic) == [words], highlights(posts[place])
    assert "plainer method" in tagger_note(project) and "xx_missing" in tagger_note(project)


@pytest.mark.slow
def test_word_lists_count_code_points_and_skip_addresses():
    text = "🚀 RT @vecina: energía nuclear https://example.org/luz"
    [parse] = load_tagger("es", "").tag([text])
    assert find_topics(parse) == {
        "energía": [(14, 21)],
        "nuclear": [(22, 29)],
        "energía nuclear": [(14, 29)],
    }


def test_one_of_several_overlapping_phrases_is_asked():
    spans = {"precio": [(0, 6), (30, 36)], "luz": [(13, 16)], "precio de la luz": [(0, 16)]}
    common = dict.fromkeys(spans, 5)
    assert resolve_overlaps(spans, common, 5) == {"precio de la luz": 1, "precio": 1}
    assert resolve_overlaps(spans, common | {"precio de la luz": 4}, 5) == {"precio": 2, "luz": 1}
    spans = {"energía nuclear": [(0, 15)], "energía nuclear sube": [(0, 20)], "sube": [(16, 20)]}
    common = dict.fromkeys(spans, 5) | {"energía nuclear": 9}
    assert resolve_overlaps(spans, common, 5) == {"energía nuclear": 1, "sube": 1}


@pytest.mark.parametrize(
    ("phrase", "text", "found"),
    [
        ("核电", "我们需要核电站", ["核电"]),
        ("ai", "发展AI技术, said Aiden", ["AI"]),
        ("طاقة", "نحن بالطاقة لا بمطاقة", ["بالطاقة"]),
        ("bus", "Buses, a bus, no abuse", ["Buses", "bus"]),
    ],
)
def test_a_typed_phrase_is_found_in_any_script(phrase, text, found):
    assert re.findall(phrase_pattern(phrase), text, re.IGNORECASE) == found


def test_a_process_keeps_only_a_few_taggers():
    for language in ("am", "km", "lo", "my", "th"):
        load_tagger(language, "")
    assert load_tagger.cache_info().currsize == LOADED_TAGGERS


def test_a_mismatch_is_counted_and_another_language_suggested(project):
    add_posts(project, [*posts_in("de"), *debate_texts(4)])
    check = check_language(project)
    assert check.suggestion == "de"
    assert "of 28 posts that were checked, 24 look German, 4 look English." in check.warning


def test_a_later_file_in_another_language_is_warned_of(project, tmp_path, capsys):
    add_posts(project, debate_texts(30))
    assert check_language(project).warning == ""
    (tmp_path / "posts.txt").write_text("\n".join(posts_in("es")), encoding="utf-8")
    call_command("import_posts", "town", str(tmp_path / "posts.txt"))
    assert "of 24 posts that were checked, 24 look Spanish" in capsys.readouterr().err
    assert check_language(project).suggestion == ""


@pytest.mark.slow
def test_changing_the_language_finds_topics_again_and_keeps_every_answer(
    project, owner, alice, bob, no_pipeline
):
    posts = add_posts(project, posts_in("es"))
    labelled = Post.objects.get(pk=label_next(alice))
    asked, answers = set(highlights(labelled)), list(Answer.objects.values())
    change_settings(owner, language="es")
    assert next_posts(bob) == []
    finish_jobs(preparing_jobs(project))
    assert asked and set(highlights(labelled)) == asked
    assert list(Answer.objects.values()) == answers
    other = next(post for post in posts[4:12] if post != labelled)
    assert "precio de la luz" in " ".join(highlights(other))
    assert project.frequencies.get(phrase="").posts == 24
    assert project.frequencies.get(phrase="precio de la luz").posts == 8
    assert label_next(bob) == labelled.pk


def test_the_api_changes_the_language(project, owner, client):
    headers = {"Authorization": f"Bearer {create_token(owner.user, 'Tests')}"}
    address = "/api/v1/projects/town/language/"
    add_posts(project, posts_in("ar"))
    assert client.get(address, headers=headers).json()["suggestion"] == "ar"
    for code, status in (("qq", 422), ("ar", 200)):
        reply = client.post(address, {"language": code}, "application/json", headers=headers)
        assert reply.status_code == status
    assert (reply.json()["language"], reply.json()["warning"]) == ("ar", "")


def test_dependencies_are_parsed_only_on_request(project):
    add_posts(project, ["The bus is late."])
    [parse] = lazy_parses(project, ["The bus is late."])
    assert [token.dep for token in parse.tokens] == [""] * 5
    assert StoredParse.objects.count() == 1
    assert parse.with_dependencies().tokens[1].dep == "nsubj"


def test_a_stored_parse_with_dependencies_serves_for_tags(project):
    parsed = parse_texts(["The bus is late."])
    assert tag_texts(project, ["The bus is late."]) == parsed
    assert StoredParse.objects.count() == 1


def test_posts_are_tagged_only_once_the_project_asks_for_topics(project, owner):
    change_settings(owner, has_topics=False)
    project.refresh_from_db()
    [post, _] = add_posts(project, debate_texts(2))
    assert not StoredParse.objects.exists()
    change_settings(owner, has_topics=True)
    finish_jobs(preparing_jobs(project))
    assert {"bus", "tax"} <= set(highlights(post))


@pytest.mark.slow
def test_a_failed_download_is_tried_again(db, monkeypatch, django_user_model, client):
    project = make_project(language="de")
    with monkeypatch.context() as offline:
        offline.setattr("annotator.corpus.taggers.pipelines_for", lambda *_: ["xx_missing"])
        posts = add_posts(project, posts_in("de"))
    user = django_user_model.objects.create_user("olga")
    join(project, user, Role.ADMIN)
    client.force_login(user)
    assert "Try the download again" in client.get(f"/projects/{project.slug}/topics/").text
    client.post(reverse("setup:prepare", args=[project.slug]))
    finish_jobs(preparing_jobs(project))
    assert not tagger_note(project) and Queue.objects.get(project=project).is_open
    assert highlights(posts[8])["erneuerbare energie"] == ["erneuerbaren Energien"]
