"""Catching a bad set-up at the start, in the words of the variable to mend."""

import os
import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.checks import CheckMessage, Error, Warning

LOOPBACK = ("127.0.0.1", "localhost", None)


def check_set_up(**options: Any) -> list[CheckMessage]:
    return [*_address(), *_storage(), *_files()]


def _address() -> Iterator[CheckMessage]:
    url = settings.PUBLIC_URL
    if url.geturl() and (url.scheme not in ("http", "https") or not url.hostname or url.query):
        hint = "Give the address that people open, such as https://lab.example.org/stance."
        yield Error("STANCELOOP_URL is not a web address.", hint, id="stanceloop.E001")
    elif url.hostname not in LOOPBACK:
        if settings.DEBUG:
            message = "STANCELOOP_DEBUG would show the settings to anyone who reaches this server."
            yield Error(message, "Unset it.", id="stanceloop.E002")
        if url.scheme == "http":
            message = "STANCELOOP_URL is plain HTTP, so passwords cross the network unencrypted."
            yield Warning(message, "Put an HTTPS proxy in front.", id="stanceloop.W001")


def _storage() -> Iterator[CheckMessage]:
    engine = str(settings.DATABASES["default"]["ENGINE"]).rpartition(".")[2]
    if engine not in ("sqlite3", "postgresql"):
        hint = "Give postgres://USER:PASSWORD@HOST/NAME, or unset it to use SQLite."
        yield Error("DATABASE_URL names an unsupported database.", hint, id="stanceloop.E003")
    if settings.REDIS_URL and urlsplit(settings.REDIS_URL).scheme not in ("redis", "rediss"):
        hint = "Give redis://:PASSWORD@HOST/0, or unset it to use a file in the data folder."
        yield Error("REDIS_URL is not the address of a Redis server.", hint, id="stanceloop.E004")
    # Before this version, one statement takes under 1,000 variables and returns no ids.
    if engine == "sqlite3" and sqlite3.sqlite_version_info < (3, 35):
        message = f"This Python has SQLite {sqlite3.sqlite_version}, and 3.35 is needed."
        yield Error(message, "Use a newer Python, or PostgreSQL.", id="stanceloop.E005")


def _files() -> Iterator[CheckMessage]:
    if not os.access(settings.DATA_DIR, os.W_OK):
        message = f"The data folder, {settings.DATA_DIR}, cannot be written."
        yield Error(message, "Change its owner, or STANCELOOP_DATA.", id="stanceloop.E006")
    if settings.MPQA_LEXICON and not Path(settings.MPQA_LEXICON).is_file():
        message = f"STANCELOOP_MPQA_LEXICON names {settings.MPQA_LEXICON}, which is not a file."
        yield Error(message, "Unset it to use the built-in lexicon.", id="stanceloop.E007")
