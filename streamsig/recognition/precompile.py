"""A program that compiles the last kernels of a step while its parent compiles the first.

Numba compiles one kernel at a time in a process. The parent then finds these in the cache.
"""

import numpy as np

from streamsig.glds.subspace import Dynamics, subspaces
from streamsig.recognition.model_file import load

if __name__ == "__main__":
    variant = load().variants[0]
    body, settings = variant.body, variant.decoder
    subspaces(np.ones((1, 8, 8)), Dynamics(3, 3))
    decoder = settings.new_decoder(body, variant.joint_weights, [0.5])
    decoder.step(np.ones(settings.classes), np.zeros((body.points + 1, body.dims), np.float32), None)
