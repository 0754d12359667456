"""Stanceloop beside Label Studio, on the same posts in one run."""
