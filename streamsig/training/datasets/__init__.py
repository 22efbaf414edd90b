"""Data sets: finding their recordings, labelling them, and checking their health."""

from streamsig.training.datasets.dataset import Dataset, Skipped, config_for
from streamsig.training.datasets.loading import Data, as_dataset, load_dataset

__all__ = ["Data", "Dataset", "Skipped", "as_dataset", "config_for", "load_dataset"]
