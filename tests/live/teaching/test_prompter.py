from itertools import islice

import numpy as np

from streamsig.capture.performer import improvise
from streamsig.live.teaching.folder import TakeFolder
from streamsig.live.teaching.prompter import Prompter
from streamsig.live.teaching.sequence import TakeSequence, plan_takes
from streamsig.live.window.canvas import RECORDING


def test_the_picture_turns_red_exactly_while_a_take_runs(tmp_path):
    sequence, prompter = (
        TakeSequence(plan_takes(["挥手"], 1, 1, rest=1), TakeFolder(tmp_path, ["挥手"]), 1, 1),
        Prompter(),
    )
    assert prompter.draw(sequence, None).shape == (720, 1280, 3)
    for frame in islice(improvise(fps=2), 11):
        sequence.push(frame)
        red = np.all(prompter.draw(sequence, frame) == RECORDING, axis=2).sum()
        assert (red > 5000) == sequence.recording
    assert sequence.finished
