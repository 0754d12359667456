"""Handing out posts, and keeping and reading the answers."""
