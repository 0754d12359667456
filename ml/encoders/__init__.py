"""Pretrained transformers, and their stored outputs."""
