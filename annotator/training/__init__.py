"""Runs, their predictions and what they say about the corpus."""
