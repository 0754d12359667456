"""Runs the tests as on a team's server: on PostgreSQL, and with Redis under the real workers."""

import os
import subprocess
import sys

from benchmarks.stack import running_stack

if __name__ == "__main__":
    with running_stack(team=True) as stack:
        environment = os.environ | {"TEST_DATABASE_URL": stack.database_url}
        arguments = sys.argv[1:] or ["--ignore=tests/ml"]
        sys.exit(subprocess.call([sys.executable, "-m", "pytest", *arguments], env=environment))
