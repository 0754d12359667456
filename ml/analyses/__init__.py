"""What a `Study` answers: each operation takes one of `ml.requests` and gives a typed result."""
