import os
import subprocess
import sys

PROGRAM = """
import numpy as np
from streamsig.methods.fused.embedding import Embedding

rng = np.random.default_rng(0)
features, (mean, scale) = np.split(rng.standard_normal((302, 2152), np.float32), [300])
directions, gains = rng.integers(-99, 99, (6, 2152), np.int8), np.ones(6, np.float32)
print(Embedding(None, mean, scale, directions, gains)(features).tobytes().hex())
"""


def test_the_process_that_compiles_it_and_those_that_load_it_round_alike(tmp_path):
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    compiled, loaded = (
        subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment) for _ in "12"
    )
    assert compiled == loaded
