"""Turn any file that people have into a table of text cells, a row at a time."""
