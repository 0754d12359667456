"""Files in and out: imports, exports, the project archive and the report."""
