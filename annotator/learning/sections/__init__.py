"""What each fragment in `templates/scores/` shows. None of it needs a request."""
