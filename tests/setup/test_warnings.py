import io

import pytest
from django.urls import reverse

from annotator.corpus.phrases import topic_warning
from annotator.files.archive.writing import archive
from annotator.files.imports.importing import start_restore
from annotator.setup.configuration import change_settings
from ml.refusal import Refusal
from tests.factories import add_posts, debate_texts, make_member, make_project
from tests.setup.pages import address


def test_an_overlap_above_the_teams_size_is_pointed_out(project, owner, client_of):
    add_posts(project, debate_texts(1))
    pages, client = [address(name) for name in ("overview", "settings", "team")], client_of(owner)
    assert not any("the team has" in client.get(page).text for page in pages)
    change_settings(owner, overlap_share=1.0)
    assert all("the team has one" in client.get(page).text for page in pages)
    make_member(project, "alice")
    assert not any("the team has" in client.get(page).text for page in pages)


def test_a_plural_and_a_phrase_in_no_post_are_pointed_out(project, owner, client_of):
    add_posts(project, [*debate_texts(2), "No more taxes."])
    assert "No post holds" in topic_warning(project, "tram")
    assert topic_warning(project, "bus") == topic_warning(project, "no more") == ""
    data = {"change": "pin", "phrase": "Taxes"}
    page = client_of(owner).post(address("curate"), data, follow=True)
    assert "plural of the topic “tax”" in page.text


def test_too_many_tags_are_refused_in_plain_words(db):
    with pytest.raises(Refusal, match="A project can have at most 100 tags"):
        make_project(tags={f"tag {number}": "" for number in range(200)})


def test_a_restored_project_is_told_from_its_original(project, owner, client_of):
    content = b"".join(archive(project).response().streaming_content)
    copy = start_restore("town.zip", io.BytesIO(content), "", owner.user).project
    client = client_of(owner)
    assert client.get(reverse("projects:list")).text.count(">restored ") == 1
    assert ">town-2<" in client.get(reverse("setup:overview", args=[copy.slug])).text
