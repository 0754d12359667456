"""The accounts and the empty projects of the rounds. The server's own `shell` runs this."""

import json

from django.conf import settings
from django.contrib.auth.models import User
from django.test import Client

from annotator.api.tokens import create_token
from annotator.projects.access import join
from annotator.projects.commands import migrate
from annotator.projects.creating import create_project
from annotator.projects.models import Project, Role
from benchmarks.faults.rounds import OVERLAP, slugs
from ml.scheme_file import check_scheme

ANNOTATORS = 10
SCHEME = {
    "title": "Faults",
    "annotators_per_post": OVERLAP,
    "ask_imported": True,
    "stance": {"for": "The author welcomes the plan.", "against": "The author rejects the plan."},
}


def print_cast(seeds: range) -> None:
    """Prints an admin's token, and each annotator's cookies."""
    migrate()
    people = [User.objects.create(username=f"annotator-{number}") for number in range(ANNOTATORS)]
    owner = User.objects.create(username="owner")
    for slug in (slug for seed in seeds for slug in slugs(seed)):
        project = create_project(slug, check_scheme(SCHEME), owner)
        for person in people:
            join(project, person, Role.ANNOTATOR)
    Project.objects.update(retrain_every=0)  # the rounds start the runs that they kill
    cookies = {person.username: _sign_in(person) for person in people}
    print(json.dumps([create_token(owner, "Faults"), cookies]))


def _sign_in(person: User) -> dict[str, str]:
    client = Client()
    client.force_login(person, settings.AUTHENTICATION_BACKENDS[-1])
    return {name: cookie.value for name, cookie in client.cookies.items()}
