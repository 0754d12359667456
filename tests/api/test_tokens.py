import re

from django.core.management import call_command
from django.forms.models import model_to_dict

from annotator.api.authentication import UserThrottle
from annotator.api.models import Token
from annotator.api.tokens import create_token

PROJECTS = "/api/v1/projects/"


def call(client, secret, address="127.0.0.1"):
    return client.get(PROJECTS, headers={"Authorization": f"Bearer {secret}"}, REMOTE_ADDR=address)


def test_a_token_is_shown_once_and_stored_hashed(alice, client_of, client):
    browser = client_of(alice)
    made = browser.post("/account/tokens/", {"name": "Analysis"})
    [secret] = re.findall(r"stl_[\w-]+", made.text)
    assert "no-store" in made["Cache-Control"]
    assert call(client, secret).json()["results"][0]["slug"] == "town"
    assert secret not in browser.get("/account/tokens/").text
    assert secret[4:-4] not in str(model_to_dict(Token.objects.get()))
    assert call(client, Token.objects.get().digest).status_code == 401


def test_only_its_owner_revokes_a_token(alice, bob, client_of, client):
    secret = create_token(alice.user, "Analysis")
    revoke = f"/account/tokens/{Token.objects.get().pk}/revoke/"
    client_of(bob).post(revoke)
    assert call(client, secret).status_code == 200
    client_of(alice).post(revoke)
    assert call(client, secret).json()["code"] == "unauthenticated"


def test_a_closed_account_and_a_browser_sign_in_are_refused(alice, client_of, client):
    assert client_of(alice).get(PROJECTS).status_code == 401
    secret = create_token(alice.user, "Analysis")
    alice.user.is_active = False
    alice.user.save()
    assert call(client, secret).status_code == 401


def test_a_token_needs_a_name(alice, client_of):
    assert client_of(alice).post("/account/tokens/", {"name": " "}).status_code == 400
    assert not Token.objects.exists()


def test_the_command_prints_a_token(alice, client):
    assert call(client, call_command("create_token", "alice")).status_code == 200


def test_wrong_tokens_are_throttled_by_address_and_lock_no_good_one_out(alice, client):
    statuses = [call(client, f"stl_{guess}").status_code for guess in range(11)]
    assert statuses == [401] * 10 + [429]
    assert call(client, "stl_x", address="127.0.0.2").status_code == 401
    assert call(client, create_token(alice.user, "Analysis")).status_code == 200


def test_an_account_is_throttled_across_its_tokens(alice, bob, api_of, monkeypatch):
    monkeypatch.setitem(UserThrottle.THROTTLE_RATES, "user", "2/minute")
    *allowed, refused = [api_of(alice).get(PROJECTS) for _ in range(3)]
    assert [each.status_code for each in allowed] == [200, 200]
    assert refused.json()["code"] == "throttled"
    assert 0 < int(refused["Retry-After"]) <= 60
    assert api_of(bob).get(PROJECTS).status_code == 200
