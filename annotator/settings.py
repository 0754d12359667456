"""Every setting, read once from the environment. `docs/deploying.md` describes the variables."""

import re
import secrets
import ssl
from datetime import timedelta
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlsplit

import environ
from filelock import FileLock

env = environ.Env()

PACKAGE_DIR = Path(__file__).resolve().parent
# The wheel has the templates and static files inside the package; a checkout has them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DATA_DIR = Path(env.str("STANCELOOP_DATA", "") or "stanceloop-data").expanduser().resolve()
try:
    DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
except OSError as error:
    raise SystemExit(f"STANCELOOP_DATA must name a folder that can be written: {error}") from None
CACHE_DIR = Path(env.str("STANCELOOP_CACHE", "~/.cache/stanceloop")).expanduser()


def _number(name: str, default: int, least: int = 1) -> int:
    value = env.str(name, "").strip() or str(default)
    if not value.isdecimal() or int(value) < least:
        raise SystemExit(f"{name} is “{value}”. It must be a whole number, {least} or more.")
    return int(value)


def _stored_secret_key() -> str:
    path = DATA_DIR / "secret_key"
    with FileLock(DATA_DIR / "setup.lock"):
        if not path.exists() or not path.read_text():
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
        return path.read_text()


SECRET_KEY = env.str("SECRET_KEY", "") or _stored_secret_key()
DEBUG = env.bool("STANCELOOP_DEBUG", False)

# Models

SPACY_PIPELINE = env.str("STANCELOOP_SPACY_PIPELINE", "")
SENTENCE_ENCODER = env.str("STANCELOOP_SENTENCE_ENCODER", "sentence-transformers/all-mpnet-base-v2")
ENTAILMENT_MODEL = env.str(
    "STANCELOOP_ENTAILMENT_MODEL", "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
)
# An encoder that the operator names serves every project, whatever its `models` and language.
IS_SENTENCE_ENCODER_SET = bool(env.str("STANCELOOP_SENTENCE_ENCODER", ""))
IS_ENTAILMENT_MODEL_SET = bool(env.str("STANCELOOP_ENTAILMENT_MODEL", ""))
MPQA_LEXICON = env.str("STANCELOOP_MPQA_LEXICON", "")

# A language model behind an OpenAI-compatible endpoint. Without an address, nothing is ever sent.

LLM_URL = env.str("STANCELOOP_LLM_URL", "").strip()
LLM_MODEL = env.str("STANCELOOP_LLM_MODEL", "").strip()
LLM_KEY = env.str("STANCELOOP_LLM_KEY", "").strip()
LLM_TIMEOUT = _number("STANCELOOP_LLM_TIMEOUT_SECONDS", 60)
LLM_PARALLEL = _number("STANCELOOP_LLM_PARALLEL", 4)
LLM_MAX_TOKENS = _number("STANCELOOP_LLM_MAX_TOKENS", 4000)
if LLM_URL and not re.fullmatch(r"https?://[\w.:\[\]-]+(/[^\s?#]*)?", LLM_URL):
    raise SystemExit(
        "STANCELOOP_LLM_URL must look like https://host/v1. Put any key in STANCELOOP_LLM_KEY."
    )
if not re.fullmatch(r"[!-~]*", LLM_KEY):
    raise SystemExit("STANCELOOP_LLM_KEY holds a space, or a sign that is not ASCII.")

# Work

HOLD_TIME = timedelta(seconds=_number("STANCELOOP_HOLD_SECONDS", 600))
JOB_LOST_AFTER = timedelta(seconds=_number("STANCELOOP_JOB_LOST_SECONDS", 30))

# The address at which people reach a team's server

PUBLIC_URL = urlsplit(env.str("STANCELOOP_URL", ""))
ALLOWED_HOSTS = ["127.0.0.1", "localhost", *filter(None, [PUBLIC_URL.hostname])]
CSRF_TRUSTED_ORIGINS = [f"{PUBLIC_URL.scheme}://{PUBLIC_URL.netloc}"] if PUBLIC_URL.netloc else []
FORCE_SCRIPT_NAME = PUBLIC_URL.path.rstrip("/") or None
SESSION_COOKIE_PATH = CSRF_COOKIE_PATH = f"{FORCE_SCRIPT_NAME or ''}/"
if PUBLIC_URL.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    # A probe on the same machine speaks plain HTTP.
    SECURE_REDIRECT_EXEMPT = [f"^{re.escape(SESSION_COOKIE_PATH[1:])}health/$"]
    # The header binds the whole host, which under a path prefix is not ours alone.
    _seconds = 0 if FORCE_SCRIPT_NAME else 365 * 24 * 3600
    SECURE_HSTS_SECONDS = _number("STANCELOOP_HSTS_SECONDS", _seconds, least=0)
    # These would have us claim that host, its subdomains and a place in the browsers' own lists.
    SILENCED_SYSTEM_CHECKS = ["security.W004", "security.W005", "security.W021"]
# How many proxies add to X-Forwarded-For. We speak no HTTPS ourselves, so that implies one.
PROXIES = _number("STANCELOOP_PROXIES", int(PUBLIC_URL.scheme == "https"), least=0)

# Django

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "rest_framework",
    "annotator.core.pages",
    "annotator.projects",
    "annotator.core.jobs",
    "annotator.corpus",
    "annotator.labelling",
    "annotator.agreement",
    "annotator.learning",
    "annotator.learning.outside",
    "annotator.learning.llm",
    "annotator.results",
    "annotator.setup",
    "annotator.files",
    "annotator.files.imports",
    "annotator.crowd",
    "annotator.api",
    "annotator.server",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "annotator.server.logs.RequestLogMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "annotator.core.pages.resending.SendOnceMiddleware",
    "annotator.core.pages.errors.ErrorPageMiddleware",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "annotator.urls"
WSGI_APPLICATION = "annotator.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "annotator.core.pages.templatetags.pages",
                "django.contrib.humanize.templatetags.humanize",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "annotator.projects.access.member_context",
            ],
        },
    }
]
STATIC_URL = f"{FORCE_SCRIPT_NAME or ''}/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True
TIME_ZONE = "UTC"
USE_I18N = False
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Storage

DATABASE_URL = env.str("DATABASE_URL", "")
_database: dict[str, Any] = (
    env.db_url_config(DATABASE_URL)
    if DATABASE_URL
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "stanceloop.sqlite3"}
)
if _database["ENGINE"].endswith("sqlite3"):
    # A writer takes the lock when its transaction starts, so it waits its turn and never deadlocks.
    _database["OPTIONS"] = {
        # Some builds of SQLite do not sync a commit under WAL unless asked, and none shrinks the
        # log after a large import.
        "init_command": (
            "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA journal_size_limit=64000000"
        ),
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
    }
else:
    # By default, a host that has gone is waited for: minutes to connect, hours once connected.
    _patience = {"connect_timeout": 5, "keepalives_idle": 30, "keepalives_interval": 5}
    # Only the statements of `rows.py` are ever prepared.
    _database["OPTIONS"] = _patience | {"prepare_threshold": 2} | _database.get("OPTIONS", {})
DATABASES = {"default": _database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}}
# Only the API's rate limits are kept here.
CACHES = {
    "default": {
        "BACKEND": "django.core.cache.backends.locmem.LocMemCache",
        "OPTIONS": {"MAX_ENTRIES": 10_000},
    },
}

# Celery. The job row keeps results and retries, so the broker only has to wake a worker.

REDIS_URL = env.str("REDIS_URL", "")
BROKER_FILE = DATA_DIR / "broker.sqlite3"
CELERY_BROKER_URL = REDIS_URL or f"sqla+sqlite:///{quote(str(BROKER_FILE))}"
# Even with `retry=False`, a sender would spend seconds reconnecting while someone waits for a page.
CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0} | (
    {"socket_connect_timeout": 2, "socket_timeout": 10}
    if REDIS_URL
    else {"connect_args": {"timeout": 30}}
)
# Left to itself, kombu accepts any certificate.
CELERY_BROKER_USE_SSL = REDIS_URL.startswith("rediss:") and {"ssl_cert_reqs": ssl.CERT_REQUIRED}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BEAT_SCHEDULER = "annotator.core.jobs.beat:Scheduler"
CELERY_TASK_DEFAULT_QUEUE = "quick"
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_PUBLISH_RETRY = False  # a periodic task comes round again
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
# No limit: a solo worker fetches nothing while it works anyway. Under a limit, a message whose
# acknowledgement failed because Redis was down would keep its place, and block the worker for good.
CELERY_WORKER_PREFETCH_MULTIPLIER = 0
CELERY_WORKER_REDIRECT_STDOUTS = False  # or each step of a download's bar is logged as a warning

# Signing in

LOGIN_URL = "projects:sign_in"
LOGIN_REDIRECT_URL = "projects:list"
LOGOUT_REDIRECT_URL = LOGIN_URL
SESSION_COOKIE_NAME = "stanceloop_session"
CSRF_COOKIE_NAME = "stanceloop_csrf"
SIGN_IN_BACKEND = "django.contrib.auth.backends.ModelBackend"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", SIGN_IN_BACKEND]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
AXES_FAILURE_LIMIT = 10
AXES_COOLOFF_TIME = timedelta(minutes=10)
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "annotator.server.proxy.client_address"
AXES_LOCKOUT_TEMPLATE = "server/locked_out.html"
AXES_ENABLE_RETRY_AFTER_HEADER = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_DISABLE_ACCESS_LOG = True
AXES_SENSITIVE_PARAMETERS: list[str] = []  # the log of a lock-out says whose, and from where
AXES_VERBOSE = False

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'self'"],
        "img-src": ["'self'", "data:"],
        "base-uri": ["'none'"],
        "form-action": ["'self'"],
        "frame-ancestors": ["'none'"],
        "object-src": ["'none'"],
    }
}

# The API

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["annotator.api.authentication.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["rest_framework.parsers.JSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "annotator.api.openapi.RouteSchema",
    "DEFAULT_THROTTLE_CLASSES": ["annotator.api.authentication.UserThrottle"],
    "DEFAULT_THROTTLE_RATES": {
        "user": f"{_number('STANCELOOP_API_RATE', 3000)}/minute",
        "bad_token": "10/minute",
    },
    "EXCEPTION_HANDLER": "annotator.api.errors.handle_exception",
    "NUM_PROXIES": PROXIES,
    "UNICODE_JSON": False,  # an error may quote half of a surrogate pair, which UTF-8 cannot hold
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Stanceloop",
    "VERSION": "1",
    "OAS_VERSION": "3.1.0",
    "POSTPROCESSING_HOOKS": [],  # leaves each list of choices in its field
    "SORT_OPERATIONS": False,
}

# Logs

LOG_LEVEL = env.str("STANCELOOP_LOG_LEVEL", "").upper() or "WARNING"
if LOG_LEVEL not in ("INFO", "WARNING", "ERROR"):
    raise SystemExit(f"STANCELOOP_LOG_LEVEL is “{LOG_LEVEL}”. Use info, warning or error.")
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "annotator.server.logs.SecretlessFormatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "annotator": {"level": LOG_LEVEL},
        "django": {"handlers": [], "level": "ERROR"},
        # Says why a form was refused, which is usually a wrong STANCELOOP_URL.
        "django.security": {"level": "WARNING"},
    },
}
