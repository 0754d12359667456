"""Errors that are put to a user in plain words."""

from django.db import InterfaceError, OperationalError


class Refusal(Exception):
    """The request changed nothing. The message names the cause, and is shown to the user as is."""


class Conflict(Refusal):
    """The request was well formed, but someone else's work got there first."""


def is_storage_fault(error: BaseException | None) -> bool:
    """The database is away or the disk is full, so the same request may well succeed later."""
    return _is_full_disk(error) or isinstance(error, OperationalError | InterfaceError)


def storage_fault(error: BaseException | None) -> str:
    """Say in a user's words why the database failed."""
    if _is_full_disk(error):
        return "The server's disk is full, so nothing was saved. Free some space and try again."
    return "The database did not answer, so nothing was saved. Try again in a moment."


def _is_full_disk(error: BaseException | None) -> bool:
    # SQLite's words, then the operating system's, which PostgreSQL and other libraries pass on.
    return "database or disk is full" in str(error) or "No space left on device" in str(error)
