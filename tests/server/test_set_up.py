import os
import re
import secrets
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import pytest
import yaml

from annotator.server.checks import check_set_up
from benchmarks.stack import MANAGE

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]


def manage(*arguments, **variables):
    environment = os.environ | {"DJANGO_SETTINGS_MODULE": "annotator.settings"} | variables
    del environment["DJANGO_ALLOW_ASYNC_UNSAFE"]  # set for Playwright
    return subprocess.run([*MANAGE, *arguments], env=environment, capture_output=True, text=True)


def test_the_compose_settings_pass_the_deployment_checks():
    given = {
        "STANCELOOP_URL": "https://lab.example.org/stance",
        "SECRET_KEY": secrets.token_hex(32),
        "POSTGRES_PASSWORD": secrets.token_hex(32),
    }
    variables = {
        name: re.sub(r"\$\{(\w+):.(.*?)}", lambda found: given.get(found[1], found[2]), value)
        for name, value in SERVICES["web"]["environment"].items()
    }
    result = manage("check", "--deploy", **variables)
    assert result.stdout.startswith("System check identified no issues"), result.stderr


def test_hsts_claims_only_a_host_that_is_ours():
    script = (
        "from django.test import Client;"
        "page = Client().get('/nothing', secure=True, HTTP_HOST='lab.example.org');"
        "print(page.headers.get('Strict-Transport-Security'))"
    )
    for path, header in (("", "max-age=31536000"), ("/stance", "None")):
        url = f"https://lab.example.org{path}"
        result = manage("shell", "-v0", "-c", script, STANCELOOP_URL=url)
        assert result.stdout.strip() == header, result.stderr


def test_the_compose_file_has_no_default_secret():
    environment = SERVICES["web"]["environment"] | SERVICES["postgres"]["environment"]
    for name in ("SECRET_KEY", "POSTGRES_PASSWORD", "DATABASE_URL"):
        assert re.search(r"\$\{(SECRET_KEY|POSTGRES_PASSWORD):\?", environment[name])


SCHEMA = """
from django.db import connection as db
from django.db.migrations.recorder import MigrationRecorder
print(sorted(MigrationRecorder(db).applied_migrations()))
for table in db.introspection.table_names():
    columns = db.introspection.get_table_description(db.cursor(), table)
    constraints = db.introspection.get_constraints(db.cursor(), table).values()
    print(table, sorted(map(str, columns)), sorted(map(str, constraints)))
"""


@pytest.mark.slow
def test_a_first_start_makes_the_tables_that_the_migrations_make(tmp_path):
    schemas = []
    for command in (["migrate"], ["create_token", "nobody"]):
        variables = {"STANCELOOP_DATA": str(tmp_path / command[0]), "DATABASE_URL": ""}
        manage(*command, **variables)
        schemas.append(manage("shell", "-v0", "-c", SCHEMA, **variables).stdout.splitlines())
    assert len(schemas[0]) > 40 and schemas[0] == schemas[1]


def test_a_bad_number_is_named():
    result = manage("check", STANCELOOP_HOLD_SECONDS="ten")
    assert result.returncode and result.stderr.startswith("STANCELOOP_HOLD_SECONDS is “ten”.")


@pytest.mark.parametrize(
    ("changes", "variable"),
    [
        ({"PUBLIC_URL": urlsplit("lab.example.org")}, "STANCELOOP_URL"),
        ({"PUBLIC_URL": urlsplit("http://lab.example.org")}, "plain HTTP"),
        ({"PUBLIC_URL": urlsplit("https://lab.example.org"), "DEBUG": True}, "STANCELOOP_DEBUG"),
        ({"REDIS_URL": "localhost:6379"}, "REDIS_URL"),
        ({"MPQA_LEXICON": "nowhere.tff"}, "STANCELOOP_MPQA_LEXICON"),
    ],
)
def test_a_bad_set_up_is_named_at_the_start(settings, changes, variable):
    for name, value in changes.items():
        setattr(settings, name, value)
    [message] = check_set_up()
    assert variable in message.msg


def test_the_docs_describe_every_variable():
    read = re.findall(
        r"""(?:env\.\w+|_number)\(\s*['"](\w+)""",
        (ROOT / "annotator/settings.py").read_text("utf-8"),
    )
    docs = (ROOT / "docs/deploying.md").read_text("utf-8")
    assert len(read) > 10 and [name for name in read if f"`{name}`" not in docs] == []


def test_the_broker_is_in_the_data_folder_whatever_its_name(tmp_path):
    folder = tmp_path / "my%20study?;v=2"
    code = "from annotator.server.processes import declare_queues; declare_queues()"
    result = manage("shell", "--no-imports", "-c", code, STANCELOOP_DATA=str(folder))
    assert (folder / "broker.sqlite3").stat().st_size, result.stderr
    assert list(tmp_path.iterdir()) == [folder]


def test_a_worker_limits_its_threads_before_numpy_loads():
    code = """
import os, sys
from annotator.cli import main
def stop_at_numpy(event, details):
    if event == "import" and details[0] == "numpy":
        print(os.environ.get("OMP_NUM_THREADS"), flush=True)
        os._exit(0)
sys.addaudithook(stop_at_numpy)
os.environ.pop("OMP_NUM_THREADS")
os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
main()
"""
    command = [sys.executable, "-c", code, "worker", "bulk"]
    printed = subprocess.check_output(command, cwd=ROOT, text=True, timeout=120)
    assert int(printed) == max(1, os.cpu_count() // 2)
