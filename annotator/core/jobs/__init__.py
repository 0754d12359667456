"""Background work, with a database row as the truth about each job."""
