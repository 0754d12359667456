"""Annotators keep working while each part of a server is killed. Then everything is counted."""
