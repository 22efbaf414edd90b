import gc

import numpy as np
import pytest
from numba import njit
from numba.core import event
from numba.core.errors import TypingError

from streamsig.kernels import copy


def copying(source, target):
    copy(source, 1, target, 2, 3)


def test_copy_takes_flat_places_and_refuses_what_is_not_contiguous_or_of_one_type():
    source, target, compiled = np.arange(6.0), np.zeros((2, 3)), njit(copying)
    compiled(source, target)
    assert target.tolist() == [[0, 0, 1], [2, 3, 0]]
    for other in (source[::2], source.astype(np.float32)):
        with pytest.raises(TypingError):
            compiled(other, target)


@pytest.mark.parametrize(("module", "collecting"), [("streamsig.example", False), ("theirs", True)])
def test_the_collector_rests_only_while_our_kernels_compile_also_if_that_fails(module, collecting):
    def untypable():
        return object()

    class Watcher(event.RecordingListener):
        def on_start(self, _):
            self.collecting = gc.isenabled()

    untypable.__module__ = module
    with event.install_listener("numba:run_pass", watcher := Watcher()), pytest.raises(TypingError):
        njit(untypable)()
    assert watcher.collecting == collecting
    assert gc.isenabled()
