"""Data sets: finding their recordings, labelling them, and checking their health."""

from streamsig.training.datasets.dataset import Dataset, Skipped, config_for
from streamsig.training.datasets.loading import load_dataset

__all__ = ["Dataset", "Skipped", "config_for", "load_dataset"]
