"""Errors that are put to a user in plain words."""

import errno
import sqlite3

from django.db import InterfaceError, OperationalError

from ml.refusal import Refusal

# The attribute in which the system, SQLite and PostgreSQL give an error's code, with the codes
# for a lack of room.
_NO_ROOM = {
    "errno": (errno.ENOSPC, errno.EDQUOT, errno.EFBIG),
    "sqlite_errorcode": (sqlite3.SQLITE_FULL,),
    "sqlstate": ("53100",),
}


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
    if error is None:
        return False
    has_code = any(getattr(error, name, None) in codes for name, codes in _NO_ROOM.items())
    # Django and other libraries wrap the error that has the code.
    return has_code or _is_full_disk(error.__cause__ or error.__context__)
