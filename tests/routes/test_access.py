"""Every route, pages and API alike, as each role, as an outsider and signed out."""

from django.urls import reverse

from annotator.projects.models import Role
from annotator.setup.team import remove_member
from tests.factories import make_member, make_project
from tests.routes.table import ANYONE, CAST, OUTSIDER, PARTICIPANT, ROUTES, TABLE


def outcome(response):
    to_sign_in = response.get("Location", "").startswith(reverse("projects:sign_in") + "?next=")
    if to_sign_in or response.status_code == 401:
        return "sign in"
    # The requests have no body, so a route that admits them may well refuse what they ask.
    is_admitted = response.status_code in (200, 202, 204, 302, 400, 409, 422)
    # With no workers here, the health route answers that they are missing.
    is_admitted |= response.request["PATH_INFO"] == "/health/" and response.status_code == 503
    return "admitted" if is_admitted else response.status_code


def expected(name, least, role):
    if least == PARTICIPANT:
        return "admitted" if role == PARTICIPANT else 403
    if role == PARTICIPANT:
        role = ANYONE
    if CAST.index(role) >= CAST.index(least):
        return "admitted"
    if role == ANYONE:
        return "sign in"
    return 404 if role == OUTSIDER and "<slug:slug>" in ROUTES[name] else 403


def test_the_table_has_every_route():
    assert {name for name, _ in TABLE} == set(ROUTES)


def test_every_route_admits_its_roles_and_no_others(
    project, owner, reviewer, alice, outsider, address_of, sender_for
):
    found, wanted = {}, {}
    people = PARTICIPANT, None, outsider, alice, reviewer, owner
    senders = [sender_for(person) for person in people]
    for (name, method), least in TABLE.items():
        for role, send in zip((PARTICIPANT, *CAST), senders, strict=True):
            found[name, method, role] = outcome(send(method, address_of(name)))
            wanted[name, method, role] = expected(name, least, role)
    for name in ROUTES:
        for method in ("GET", "POST"):
            if (name, method) not in TABLE:
                found[name, method] = outcome(senders[-1](method, address_of(name)))
                wanted[name, method] = 405

    removed = make_member(project, "removed", Role.ADMIN)
    remove_member(owner, removed)
    neighbour = make_member(make_project("other"), "neighbour", Role.ADMIN)
    participant = senders[0]
    senders = {"removed": sender_for(removed), "neighbour": sender_for(neighbour)}
    for (name, method), least in TABLE.items():
        if least == PARTICIPANT:
            elsewhere = participant(method, address_of(name, slug="other"))
            found[name, method, "elsewhere"] = outcome(elsewhere)
            wanted[name, method, "elsewhere"] = 403
        elif "<slug:slug>" in ROUTES[name]:
            attempts = {who: (send, address_of(name)) for who, send in senders.items()}
            # Withdrawing a link that is not there is no error, since it may just have been used.
            if "<int:" in ROUTES[name] and name != "setup:withdraw_invite":
                attempts["own slug"] = senders["neighbour"], address_of(name, slug="other")
            for who, (send, address) in attempts.items():
                found[name, method, who] = outcome(send(method, address))
                wanted[name, method, who] = 404
    wrong = [f"{key}: {got}, not {wanted[key]}" for key, got in found.items() if got != wanted[key]]
    assert not wrong, "\n".join(wrong)
