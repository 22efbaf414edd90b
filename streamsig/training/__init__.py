"""Data sets, protocols, fitting, metrics and reports."""
