"""What each fragment in `templates/training/sections/` shows. None of it needs a request."""
