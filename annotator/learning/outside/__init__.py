"""Other models' predictions. They are stacked with ours, and are never labels."""
