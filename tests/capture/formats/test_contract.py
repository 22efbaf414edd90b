"""What holds for every format."""

import random
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest

from streamsig.capture.files import format_of, read_frames, read_recording, read_recordings
from streamsig.capture.formats import FORMAT_NAMES
from streamsig.errors import StreamsigError
from streamsig.pose.layouts import get_layout
from streamsig.pose.recording import Recording
from tests.capture import samples
from tests.capture.mutation import MUTATIONS, mutated
from tests.capture.samples import FRAMES, SAMPLES, arguments
from tests.commands import run

TORSO = get_layout(["pelvis", "neck", "left_shoulder", "right_shoulder", "left_wrist", "right_wrist"])


@pytest.fixture(params=SAMPLES)
def name(request):
    return request.param


@pytest.fixture
def sample(name):
    return SAMPLES[name]


@pytest.fixture
def path(sample, tmp_path):
    return sample.write(tmp_path)


def mover(recording):
    """(joints, frames, dims) of the most active person."""
    torso = recording.select(people=recording.movers()[:1]).with_joints(TORSO, recording.dims)
    return torso.points[:FRAMES, 0].swapaxes(0, 1)


def labels_of(recording):
    return {recording.label, *(span.label for span in recording.spans or ())} - {None}


def test_every_format_has_a_sample():
    """Videos and hands have no torso in a file, and so have tests of their own."""
    assert {*SAMPLES, "video", "leap"} == set(FORMAT_NAMES)


def test_it_is_recognized(name, sample, path):
    assert format_of(path, sample.options).name == name


def test_sides_up_unit_rate_and_label_are_right(sample, path, caplog):
    recording = read_recording(path, sample.options)
    pelvis, neck, left, right, left_wrist, right_wrist = mover(recording) * 0.4 / sample.shoulders
    assert recording.layout.name == sample.layout
    assert np.diff(recording.times) == pytest.approx(1 / sample.fps)
    assert (right - left)[:, 0] == pytest.approx(0.4, abs=0.01)
    assert (neck - pelvis)[:, 1] == pytest.approx(0.52, abs=0.04)
    assert right_wrist[-1, 1] - right_wrist[0, 1] > 0.4
    assert np.ptp(left_wrist[:, 1]) < 0.02
    assert recording.dims == 2 or (left_wrist[:, 2] < neck[:, 2]).all()
    assert labels_of(recording) == {sample.label} - {None}
    assert not caplog.records


def test_streamed_frames_give_the_whole_recording(sample, path):
    whole = read_recording(path, sample.options)
    streamed = Recording.from_frames(read_frames(path, sample.options), "streamed")
    np.testing.assert_array_equal(streamed.times, whole.times)
    np.testing.assert_array_equal(streamed.points, whole.points)
    np.testing.assert_array_equal(streamed.confidence, whole.confidence)
    assert labels_of(streamed) == labels_of(whole)


def test_a_mirrored_picture_is_undone(sample, path):
    plain, mirrored = (read_recording(path, replace(sample.options, mirror=on)) for on in (False, True))
    np.testing.assert_array_equal(mover(mirrored), mover(plain.mirrored()))


def test_convert_loses_no_value(sample, path, tmp_path):
    output = tmp_path / "out" / "converted.csv"
    assert run("convert", path, "-o", output, *arguments(sample.options)).status == 0
    for before, after in zip(read_frames(path, sample.options), read_frames(output), strict=True):
        assert (after.time, after.layout, after.labels) == (before.time, before.layout, before.labels)
        assert str(after.ids).replace("'", "") == str(before.ids).replace("'", "")
        np.testing.assert_array_equal(after.points, before.points)
        np.testing.assert_array_equal(after.confidence, before.confidence)
    assert labels_of(read_recording(output)) == {sample.label} - {None}


@pytest.mark.parametrize("option", ["fps", "layout"])
def test_what_the_file_leaves_open_is_asked_for(sample, path, option):
    options = replace(sample.options, **{option: None})
    if options == sample.options:
        assert len(read_recording(path, options).times) >= FRAMES
    else:
        with pytest.raises(StreamsigError, match=f"--{option}"):
            read_recording(path, options)


@pytest.mark.parametrize("name", ["csv", "msrc12", "kinect_v2_csv", "azure_kinect", "bvh", "numpy"])
def test_streaming_does_not_hold_the_file(sample, tmp_path, monkeypatch):
    def peak(frames):
        monkeypatch.setattr(samples, "FRAMES", frames)
        path = sample.write(tmp_path)
        next(read_frames(path, sample.options))  # loads what it needs
        tracemalloc.start()
        assert sum(1 for _ in read_frames(path, sample.options)) == frames
        highest = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return highest

    more_points = 1024 * 20 * 3 * 8
    assert peak(800 + 1024) - peak(800) < more_points / 2


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_mutated_file_gives_a_result_or_a_clear_error(name, sample, path, tmp_path):
    rng, refused = random.Random(name), 0
    # SciPy's compiled reader of MATLAB files is not ours, and can crash on a damaged one.
    files = sorted(file for file in tmp_path.rglob("*") if file.is_file() and file.suffix != ".mat")
    for _ in range(MUTATIONS):
        file = rng.choice(files)
        original = file.read_bytes()
        file.write_bytes(mutated(original, rng))
        try:
            for recording in read_recordings(path, replace(sample.options, format=rng.choice([name, None]))):
                assert (np.diff(recording.times) > 0).all() and not np.isinf(recording.points).any()
        except StreamsigError as error:
            assert str(tmp_path) in str(error) and len(str(error)) < 800 and str(error).isprintable()
            refused += 1
        file.write_bytes(original)
    assert refused
