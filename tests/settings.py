"""The product's settings, with a data folder that is thrown away and small real models."""

import atexit
import os
import shutil
import tempfile

os.environ["STANCELOOP_DATA"] = tempfile.mkdtemp(prefix="stanceloop-tests-")
atexit.register(shutil.rmtree, os.environ["STANCELOOP_DATA"], ignore_errors=True)
os.environ["DATABASE_URL"] = os.environ.get("TEST_DATABASE_URL", "")
os.environ["REDIS_URL"] = os.environ["STANCELOOP_URL"] = ""
os.environ["STANCELOOP_LLM_URL"] = os.environ["STANCELOOP_LLM_KEY"] = ""
os.environ["STANCELOOP_SENTENCE_ENCODER"] = "sentence-transformers/all-MiniLM-L6-v2"
os.environ["STANCELOOP_ENTAILMENT_MODEL"] = "MoritzLaurer/deberta-v3-xsmall-zeroshot-v1.1-all-33"
# Several test processes share the cores.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Playwright keeps an event loop running, which Django would take for asynchronous code.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "true"

from annotator.settings import *  # noqa: F403
from annotator.settings import DATA_DIR, DATABASE_URL, DATABASES

if not DATABASE_URL:
    # A file, so that threads have connections of their own and races are real.
    DATABASES["default"]["TEST"] = {"NAME": str(DATA_DIR / "test.sqlite3")}
    # The tests go through far more statements than SQLite keeps compiled by default.
    DATABASES["default"]["OPTIONS"]["cached_statements"] = 4000  # type: ignore[index]
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Without this, each test client would index every static file first.
WHITENOISE_AUTOREFRESH = True
