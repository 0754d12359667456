"""Stanceloop's Django project: one package for each job of the product."""

import ml.compat  # noqa: F401

__version__ = "1.1.1"
