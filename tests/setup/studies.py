"""A study of one choice, whose posts say their own true answer."""

import json
import re
from io import StringIO

import krippendorff
import numpy as np
from django.core.management import call_command

from annotator.labelling.assignment import next_posts
from annotator.labelling.rounds import RoundRequest, start_round
from tests.factories import submit

KEY = "choice:harm"
VALUES = {
    "abuse": "The post is unkind.",
    "spam": "The post sells something.",
    "threat": "The post threatens someone.",
    "fine": "The post does no harm.",
}
SCHEME = {
    "stance": None,
    "topics": None,
    "overlap_share": 1,
    "choices": {"harm": {"values": VALUES}},
}
# A quarter are abuse. A rude post is fine, though “unkind” leads people to call it abuse.
TEXTS = {
    "insult": "You are a worthless idiot",
    "rude": "What a damn stupid rule",
    "advert": "Buy cheap watches here",
    "chat": "Lovely weather in the park",
}
TRUTH = {"insult": "abuse", "rude": "fine", "advert": "spam", "chat": "fine"}


def texts(count):
    return [f"{list(TEXTS.values())[n % 4]}, number {n}." for n in range(count)]


def kind_of(text):
    return next(kind for kind, words in TEXTS.items() if text.startswith(words))


def number_of(text):
    return int(re.search(r"\d+", text)[0])


def rightly(text):
    return TRUTH[kind_of(text)]


def strictly(text):
    return "abuse" if kind_of(text) == "rude" else rightly(text)


def code(member, count=10_000, by=rightly):
    """Label up to so many posts from the queue. Returns their ids."""
    member.project.refresh_from_db()
    done = []
    while len(done) < count and (states := next_posts(member)):
        post = states[0].row.post
        submit(member, post.pk, {KEY: by(post.text)})
        done.append(post.pk)
    return done


def begin(admin, name, posts=None):
    request = RoundRequest(name=name, pilot=posts is not None, posts=posts)
    return start_round(admin.project, admin, request)


def abuse(project):
    """Its share, as the command prints it."""
    project.refresh_from_db()
    return json.loads(call_command("shares", project.slug, "--json", stdout=StringIO()))[KEY][
        "abuse"
    ]


def alpha_of(rows):
    """By the `krippendorff` package, from each person's last row in an export of labels."""
    said = {(it["annotator"], it["id"]): float(it["position"]) for it in rows}
    people, posts = ({pair[side] for pair in said} for side in (0, 1))
    table = [[said.get((person, post), np.nan) for post in posts] for person in people]
    return krippendorff.alpha(table, level_of_measurement="nominal")


def of_round(rows, name):
    """The rows behind a round's α, as the manual gives them."""
    own = [it for it in rows if (it["round"], it["role"]) == (name, "annotator")]
    recoded = {it["id"] for it in own if it["status"] != "outdated" and it["purpose"] != "pilot"}
    own = [it for it in own if not (it["status"] == "outdated" and it["id"] in recoded)]
    return [it for it in own if not it["saw"] and it["late"] == "no"]
