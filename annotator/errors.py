"""Errors that are put to a user in plain words."""


class Refusal(Exception):
    """The request changed nothing. The message names the cause, and is shown to the user as is."""


class Conflict(Refusal):
    """The request was well formed, but someone else's work got there first."""


def storage_fault(error: Exception) -> str:
    """Say in a user's words why the database failed."""
    # SQLite's words, then PostgreSQL's and the operating system's.
    if "disk is full" in str(error) or "No space left" in str(error):
        return "The server's disk is full, so nothing was saved. Free some space and try again."
    return "The database did not answer, so nothing was saved. Try again in a moment."
