"""Steering a study: its overview, team, settings, scheme, topics and notes."""
