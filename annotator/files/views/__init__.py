"""The Files page, and the pages of one import."""
