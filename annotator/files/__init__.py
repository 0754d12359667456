"""Files coming in and going out: imports, exports and the archive."""
