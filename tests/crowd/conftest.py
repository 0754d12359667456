import pytest
from django.test import Client

from annotator.crowd.checks import CheckText, add_check_texts
from annotator.crowd.studies import configure_study, set_link
from tests.factories import add_posts, debate_texts, make_project

PATH = "/crowd/town/"


class Visitor:
    """One browser on the study link."""

    def __init__(self, study, pid, session="", study_id="study1"):
        self.client, self.seen = Client(headers={"Accept": "application/json"}), []
        query = f"{study.id_parameter}={pid}&STUDY_ID={study_id}&SESSION_ID={session}"
        self.link = f"/join/{study.token}/?{query}"

    def open(self):
        return self.client.get(self.link, follow=True)

    def start(self):
        self.client.post(self.link, {"consent": "yes"})
        self.client.post(PATH)
        return self

    def ask(self, action, **body):
        response = self.client.post(f"{PATH}{action}/", body, "application/json")
        assert response.status_code == 200, response.text
        return response.json()

    def card(self):
        return next(iter(self.ask("next", count=1)["cards"]), None)

    def label(self, value="for", most=1000):
        """Answer every question alike, until there is no post. Returns the last reply."""
        reply = None
        for _ in range(most):
            if not (card := self.card()):
                break
            self.seen.append("".join(piece["text"] for piece in card["pieces"]))
            answers = {it["key"]: value for it in card["questions"]}
            reply = self.ask("save", post=card["post"], answers=answers, seconds=5)
        return reply

    def page(self):
        return self.client.get(PATH).text


def add_known(owner, use, count):
    """Posts whose right stance is `for`."""
    texts = [f"Ban the cars, says {use} {number}." for number in range(count)]
    add_check_texts(
        owner, {it: CheckText(use, it, {"stance": "for"}, "It says ban.") for it in texts}
    )


@pytest.fixture
def project(db):
    return make_project(topics=None, overlap_share=1)


@pytest.fixture
def study(project, owner):
    add_posts(project, debate_texts(30))
    codes = {"completion_code": "DONE1", "failure_code": "FAIL1", "decline_code": "NOPE1"}
    configure_study(owner, consent="We study **cars**.", quota=4, **codes)
    return set_link(owner, True)
