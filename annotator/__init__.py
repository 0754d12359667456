"""Stanceloop's Django project: one package for each job of the product."""
