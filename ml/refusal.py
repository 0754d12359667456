"""The one error for what a user can mend."""


class Refusal(Exception):
    """The request changed nothing. The message names the cause, and is shown to the user as is."""


class InvalidRequest(Refusal):
    """The request's own names or values are wrong, whatever the project holds."""
