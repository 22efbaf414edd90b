"""A dictionary of bounded size, in which each class has the same room."""

import numpy as np

from streamsig.glds.dictionary import learn_atoms
from streamsig.glds.grassmann import projection_kernel
from streamsig.methods.glds.dictionary import Dictionary
from streamsig.methods.glds.fitting.settings import Settings

MAX_EXAMPLES = 2000
"""Of one class, unless it has room for more atoms than that."""


def draw_examples(targets: np.ndarray, atoms: int, per_atom: int, rng: np.random.Generator) -> np.ndarray:
    """Rising indices of as many examples of each class as its atoms need. Negative targets are no class."""
    classes = np.unique(targets[targets >= 0])
    room = max(atoms // len(classes), 1)
    wanted = max(room, min(room * per_atom, MAX_EXAMPLES))
    return np.sort(np.concatenate([rng.permutation(np.flatnonzero(targets == c))[:wanted] for c in classes]))


def class_atoms(
    bases: np.ndarray, targets: np.ndarray, atoms: int, penalty: float, rounds: int
) -> tuple[np.ndarray, np.ndarray]:
    """Atoms, and the class of each. Each class learns its own, so that it has a residual of its own."""
    classes = np.unique(targets)
    room = max(atoms // len(classes), 1)
    parts = [learn_atoms(bases[targets == label], room, penalty, rounds) for label in classes]
    return np.concatenate(parts), np.repeat(classes, list(map(len, parts)))


def fit_dictionary(bases: np.ndarray, targets: np.ndarray, settings: Settings) -> Dictionary:
    atoms, owners = class_atoms(bases, targets, settings.atoms, settings.penalty, settings.rounds)
    gram = projection_kernel(atoms, atoms) / atoms.shape[1]
    return Dictionary(atoms, owners, gram, settings.penalty if settings.classifier == "sparse" else None)
