"""Steering a study: its settings, scheme and topics."""
