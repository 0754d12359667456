"""The pages outside any project."""
