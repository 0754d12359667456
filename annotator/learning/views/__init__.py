"""The pages about runs and models."""
