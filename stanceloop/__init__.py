"""Stanceloop in a notebook: a `Study` from data frames, with no server and no Django."""

from ml.refusal import Refusal
from stanceloop.study import Study

__all__ = ["Refusal", "Study"]
