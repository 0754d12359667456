from datetime import timedelta

from axes.models import AccessAttempt
from django.contrib.auth.models import User
from django.utils import timezone

from annotator.server.first_admin import sign_in_advice
from tests.factories import PASSWORD


def attempt(client, name, password, forwarded=""):
    form = {"username": name, "password": password}
    return client.post("/sign-in/", form, headers={"X-Forwarded-For": forwarded})


def test_ten_wrong_passwords_lock_one_name_for_a_while(alice, bob, client):
    statuses = [attempt(client, "alice", "wrong", f"127.0.1.{n}").status_code for n in range(10)]
    assert statuses == [200] * 9 + [429]
    locked = attempt(client, "alice", PASSWORD)
    assert locked.status_code == 429 and "10 minutes" in locked.text
    assert attempt(client, "bob", PASSWORD).status_code == 302
    AccessAttempt.objects.update(attempt_time=timezone.now() - timedelta(minutes=11))
    assert attempt(client, "alice", PASSWORD).status_code == 302


def test_behind_a_proxy_the_lock_is_on_the_address_that_the_proxy_saw(alice, client, settings):
    settings.PROXIES = 1
    for claimed in range(10):
        attempt(client, "alice", "wrong", f"127.0.1.{claimed}, 127.0.0.5")
    assert attempt(client, "alice", PASSWORD, "127.0.0.5").status_code == 429
    assert attempt(client, "alice", PASSWORD, "127.0.0.6").status_code == 302


def test_the_first_password_is_new_at_each_start_until_it_is_used(db, client):
    old, new = (sign_in_advice().split()[-1] for _ in range(2))
    assert attempt(client, "admin", old).status_code == 200
    assert attempt(client, "admin", new).status_code == 302
    assert "Password:" not in sign_in_advice()
    assert User.objects.get().check_password(new)
