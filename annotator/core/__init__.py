"""What every other package stands on: the pages' frame, jobs and helpers for the database."""
