import os
import subprocess
import sys
from pathlib import Path

from annotator.api.authentication import UserThrottle
from annotator.api.tokens import create_token
from annotator.core.jobs.inline import finish_jobs
from annotator.learning.predictions.texts import request_texts
from annotator.learning.runs.requesting import request_run
from annotator.learning.wordings import WordingRequest, request_wordings
from tests.factories import add_labels, add_posts, debate_texts

EXAMPLES = os.environ.get("SCHEMATHESIS_EXAMPLES")
CONFIG = """
[parameters]
"path.slug" = "town"

[checks]
# A request may fit the document and still be refused, as with a post that does not exist.
positive_data_acceptance.expected-statuses = ["2xx", "404", "409", "422"]
"""
FOUND = """
[[operations]]
include-operation-id = "{}"
parameters = {{ "path.slug" = "town", "path.id" = {} }}
"""


def test_schemathesis_finds_no_fault(project, owner, live_server, tmp_path, monkeypatch):
    posts = add_posts(project, debate_texts(16))
    for number, post in enumerate(posts[:14]):
        stance, opinion = [("for", "support"), ("against", "oppose")][number % 2]
        for name in ("alice", "bob"):
            add_labels(project, name, post, {"stance": stance, "topic:tax": opinion})
    job = request_run(project, forced="crdd-both")
    finish_jobs(project.jobs.all())
    predicted = request_texts(project, ["I love the tax."])
    finish_jobs(project.jobs.all())
    # Without real ids, these routes would only ever answer 404.
    ids = {"get_post": posts[0].pk, "get_import": posts[0].source_id, "get_job": job.pk}
    ids["get_tried_wording"] = request_wordings(project, WordingRequest()).pk
    ids |= {"get_predicted": predicted.pk, "get_run": project.runs.get().pk}
    found = "".join(FOUND.format(*pair) for pair in ids.items())
    (tmp_path / "schemathesis.toml").write_text(CONFIG + found)
    monkeypatch.setitem(UserThrottle.THROTTLE_RATES, "bad_token", None)
    command = [
        *(Path(sys.executable).with_name("schemathesis"), "run"),
        f"{live_server.url}/api/v1/openapi.json",
        f"--header=Authorization: Bearer {create_token(owner.user, 'Schemathesis')}",
        *("--seed=1", "--checks=all", "--suppress-health-check=all", "--request-timeout=120"),
        f"--max-examples={EXAMPLES or 4}",
        *([] if EXAMPLES else ["--phases=examples,fuzzing"]),
    ]
    assert subprocess.run(command, cwd=tmp_path).returncode == 0
