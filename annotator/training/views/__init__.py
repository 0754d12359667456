"""The pages about models and results."""
