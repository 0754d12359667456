"""Training runs: asking for one, what it learns from and what it stores."""
