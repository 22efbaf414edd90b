"""Counting repetitions: of a model's labels, or with no model, of whatever repeats."""
