"""What each fragment in `templates/learning/` shows. None of it needs a request."""
