"""Protocols, scoring and reports."""
