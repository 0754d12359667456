"""Posts, their parses and their key topics."""
