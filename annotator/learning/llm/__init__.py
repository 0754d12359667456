"""Asking a language model the project's questions. Its replies become outside predictions."""
