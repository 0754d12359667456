"""The accounts and the empty projects of the rounds. The server's own `shell` runs this."""

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User

from annotator.api.tokens import create_token
from annotator.projects.access import join
from annotator.projects.models import Project, Role
from annotator.projects.scheme import check_scheme, create_project
from benchmarks.faults.rounds import OVERLAP, slugs

SCHEME = {
    "title": "Faults",
    "annotators_per_post": OVERLAP,
    "ask_imported": True,
    "stance": {"for": "The author welcomes the plan.", "against": "The author rejects the plan."},
}


def make_cast(names: list[str], password: str, seeds: range) -> str:
    """Returns an admin's token."""
    hashed = make_password(password)
    people = [User.objects.create(username=name, password=hashed) for name in names]
    owner = User.objects.create(username="owner")
    for slug in (slug for seed in seeds for slug in slugs(seed)):
        project = create_project(slug, check_scheme(SCHEME), owner)
        for person in people:
            join(project, person, Role.ANNOTATOR)
    Project.objects.update(retrain_every=0)  # the rounds start the runs that they kill
    return create_token(owner, "Faults")
