"""Real nginx, with the configuration of the docs: HTTPS, under /stance/."""

import shutil
import subprocess
from pathlib import Path

import pytest
import requests
from django.contrib.auth.hashers import PBKDF2PasswordHasher, make_password
from django.db import connection
from playwright.sync_api import expect

from annotator.api.tokens import create_token
from benchmarks.stack import free_port, is_listening, running_stack, wait_for
from tests.factories import PASSWORD, add_posts, debate_texts, make_member, make_project

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
pytestmark = pytest.mark.skipif(not NGINX, reason="nginx is not installed")


def configuration(folder, port, web_port):
    server = (Path(__file__).parents[2] / "deploy/nginx.conf").read_text()
    server = server.replace("listen 443", f"listen 127.0.0.1:{port}")
    server = server.replace(":8000", f":{web_port}").replace("/etc/ssl/stanceloop", str(folder))
    uses = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{use}_temp_path {folder / use};" for use in uses)
    main = f"daemon off; pid {folder}/nginx.pid; events {{}}"
    return f"{main} http {{ access_log off; {paths}\n{server} }}"


@pytest.fixture
def proxied(transactional_db, settings):
    """A web server on the tests' own database, and the address at which nginx serves it."""
    port, name = free_port(), connection.settings_dict["NAME"]
    url = f"https://localhost:{port}/stance"
    database = f"{settings.DATABASE_URL.rpartition('/')[0] or 'sqlite://'}/{name}"
    environment = {"STANCELOOP_URL": url, "STANCELOOP_LOG_LEVEL": "info", "DATABASE_URL": database}
    with running_stack("web", environment=environment) as stack:
        certificate = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=localhost -addext"
        certificate += " subjectAltName=DNS:localhost -keyout key.pem -out certificate.pem"
        subprocess.run(certificate.split(), cwd=stack.folder, check=True, capture_output=True)
        path = stack.folder / "nginx.conf"
        path.write_text(configuration(stack.folder, port, stack.ports["web"]))
        stack.processes["nginx"] = subprocess.Popen(
            [NGINX, "-e", "stderr", "-c", path], start_new_session=True
        )
        wait_for(lambda: is_listening(port), "nginx", 30)
        yield stack, url


def test_everything_works_behind_https_under_a_prefix(proxied, new_page):
    stack, url = proxied
    owner = make_member(make_project(topics=None), "owner", "admin")
    owner.user.password = make_password(PASSWORD, hasher=PBKDF2PasswordHasher())
    owner.user.save()
    add_posts(owner.project, debate_texts(2))
    page, responses = new_page(url, ignore_https_errors=True), []
    page.on("response", lambda response: responses.append(response))

    page.goto(f"{url}/projects/town/label/")
    page.get_by_label("Username").fill("owner")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    expect(page.locator("#sheet")).to_be_visible()
    page.keyboard.press("1")
    with page.expect_response("**/label/save/"):
        page.keyboard.press("Enter")
    assert owner.annotations.count() == 1
    for link in page.locator("nav.sections a").evaluate_all("links => links.map((a) => a.href)"):
        page.goto(link)
    assert f"{url}/static/stanceloop.css" in [each.url for each in responses]
    assert [r.url for r in responses if r.status >= 400 or not r.url.startswith(url)] == []
    assert {(each["path"], each["secure"]) for each in page.context.cookies()} == {
        ("/stance/", True)
    }

    page.goto(f"{url}/projects/town/team/")
    page.get_by_role("button", name="Make an invite link").click()
    invite = page.locator("#link").inner_text()
    token = create_token(owner.user, "Tests")
    trust = {"verify": stack.folder / "certificate.pem"}
    assert invite.startswith(f"{url}/invite/") and requests.get(invite, **trust).ok
    assert requests.post(invite, **trust).status_code == 403  # which Django logs, with its path
    headers = {"Authorization": f"Bearer {token}"}
    first = requests.get(f"{url}/api/v1/projects/town/posts/?limit=1", headers=headers, **trust)
    assert first.json()["next"].startswith(f"{url}/api/v1/")
    assert "Strict-Transport-Security" not in first.headers  # the host is not ours alone
    probe = requests.get(f"{stack.url}/health/", allow_redirects=False)
    assert probe.json()["checks"]["database"]

    log = stack.log("web")
    assert "POST /stance/projects/town/label/save/ 200" in log and "/invite/[hidden]" in log
    assert not any(secret in log for secret in (invite.split("/")[-2], token, PASSWORD))
