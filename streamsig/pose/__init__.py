"""Layouts, frames, recordings, tracking and conditioning."""
