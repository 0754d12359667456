"""Training runs: when one is due, what it learns from and what it stores."""
