"""Importing this module declares the jobs that predict."""

from annotator.learning.predictions import (
    packing,  # noqa: F401
    refreshing,  # noqa: F401
    texts,  # noqa: F401
)
