"""Read a table's columns and values as posts, and as answers to the scheme's questions."""
