"""Check a file's posts and answers against the project, write them, and say what was done."""
