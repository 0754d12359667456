"""Stanceloop's Django project: one package for each job of the product."""

__version__ = "2.0.0"
