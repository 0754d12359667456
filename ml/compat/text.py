"""Released names that `ml.text` no longer needs."""

BATCH_CHARACTERS = 30_000
