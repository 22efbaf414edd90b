import random
from dataclasses import replace

import pytest

from streamsig.capture.files import read_frames, read_recording
from streamsig.capture.labels import label_path, labels_beside, read_labels, write_labels
from streamsig.errors import StreamsigError
from streamsig.pose.recording import Span
from tests.capture import samples
from tests.capture.mutation import MUTATIONS, mutated
from tests.capture.samples import save

SPANS = (Span(0.1, 0.2, "wave"), Span(0.25, 0.4, "sit down"))
FILES = {
    "take.labels.csv": "start,end,label\n0.25,0.4,sit down\n0.1,0.2,wave\n0.2,0.25,none\n",
    "take_labels.csv": "\ufeffMy notes\r\nLabel;Start (s);End (s)\r\n"
    "wave;0,1;0,2\r\n;;\r\nsit down;0:00,25;0:00,4\r\n",
    "take.txt": "0.100000\t0.200000\twave\n\\\t100.0\t200.0\n0.250000\t0.400000\tsit down\n0.4\t0.4\t\n",
    "take.Labels.CSV": "start,end,gesture,note\n0.1,0.2,wave,fast\n0.25,0.4,sit down,\n",
    "take.label.csv": "Note,Start,End,Move\nfast,0.1,0.2,wave\n,0.25,0.4,sit down\n",
    "TAKE annotations.txt": "0.1\t0.2\twave\n0.25\t0.4\tsit down\n",
    "take.events.csv": "from,to,name\n0.1,0.2,wave\n0.25,0.4,sit down\n",
    "take.tsv": "Observation id\tx\n\nTime offset (s)\t0\nTime\tFPS\tSubject\tBehavior\tComment\tStatus\n"
    "0.1\t25\tA\twave\t\tSTART\n0.2\t25\tA\twave\t\tSTOP\n"
    "0.25\t25\tA\tsit down\t\tSTART\n0.4\t25\tA\tsit down\t\tSTOP\n",
    "take.csv.labels.csv": "Observation id,Subject,Behavior,Behavior type,"
    "Start (s),Stop (s),Media file name\n"
    "one,A,wave,STATE,0.1,0.2,C:\\v\\take.mp4\none,A,sit down,STATE,0.25,0.4,C:\\v\\take.mp4\n"
    "two,A,jump,STATE,0,1,b.mp4\n",
}


@pytest.mark.parametrize("name", FILES)
def test_labels_beside_a_recording_are_found(tmp_path, name):
    save(tmp_path / name, FILES[name])
    path = samples.own_csv(tmp_path)
    assert read_recording(path).spans == SPANS
    assert [frame.labels[0] for frame in read_frames(path)][2:8] == [
        "none",
        *["wave"] * 3,
        "none",
        "sit down",
    ]


@pytest.mark.parametrize("suffix", [".csv", ".txt"])
def test_written_labels_come_back_and_stay_text(tmp_path, suffix):
    labels = ["<b>x</b>", "=1+1", "'=1", "../up", "grüßen", "挥手", 'a,"b";\tc']
    spans = tuple(Span(index, index + 0.5, label) for index, label in enumerate(labels))
    write_labels(path := label_path(tmp_path / "take.mp4", suffix), spans)
    assert read_labels(path) == spans
    assert "'=1+1" in path.read_text("utf-8")
    write_labels(path, [])
    assert read_labels(path) == ()


def test_people_are_kept(tmp_path):
    spans = (replace(SPANS[0], person=0), replace(SPANS[1], person=1))
    write_labels(tmp_path / "a.csv", spans)
    assert read_labels(tmp_path / "a.csv") == spans
    assert read_labels(save(tmp_path / "a.csv", "start,end,label,person\n0,1,wave,1.0\n"))[0].person == 1


@pytest.mark.parametrize(
    "text", ["time,person,label,paw_x,paw_y\n0,,wave,,\n0.1,0,wave,1,2\n", "time,paw_x,paw_y\n0,1,2\n"]
)
def test_a_recording_is_not_the_labels_of_its_video(tmp_path, text):
    save(tmp_path / "take.csv", text)
    assert labels_beside(tmp_path / "take.mp4") is None


def test_an_instant_becomes_a_short_span(tmp_path):
    path = save(tmp_path / "a.csv", "Behavior,Behavior type,Time\nclap,POINT,1.0\n")
    assert read_labels(path) == (Span(0.8, 1.2, "clap"),)


def test_labels_that_count_from_the_start_of_a_sensors_clock(tmp_path):
    save(tmp_path / "dump.labels.csv", FILES["take.labels.csv"])
    assert read_recording(samples.kinect_v2_csv(tmp_path)).spans[0] == Span(1000.1, 1000.2, "wave")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("start,end,label\n0.3,0.1,wave\n", "line 2: the label ends at 0.1, before"),
        ("soon\t0.1\twave\n0.2\t0.3\twave\n", "line 1: 'soon'"),
        ("start,end,label\n100,200,wave\n", "outside its times"),
        ("Time,Behavior,Status\n0.1,wave,START\n", "line 2: 'wave' starts and never stops"),
        ("Time,Behavior,Status\n0.1,wave,STOP\n", "line 2: 'wave' needs"),
        ("wave, then clap\n", "start,end,label"),
        ("start,end,label\n0.1,0.2,wave\n0.3,kick\n", "line 3: 'kick' in column 2"),
        ("start,duration,label\n0.1,0.2,wave\n", "line 1: .* is not start, end and label"),
        ("start_frame,end_frame,label\n0,9,wave\n", "line 1: .* both times in seconds"),
        ("0.1,0.2,wave,fast\n0.3,0.4,kick\n", "line 1: .* is not start, end and label"),
        ('0.1,0.2,"wave\n0.3,0.4,kick\n', "line 1: a quoted cell takes in the rest"),
        ('start,end,label\n0.1,0.2,"wave\n0.3,0.4,kick"\n', "line 2: a label takes in the next line"),
        ("start,end,what,how\n0.1,0.2,wave,fast\n", "line 1: cannot tell which column .* `label`"),
    ],
)
def test_mistakes(tmp_path, text, message):
    save(tmp_path / "take.labels.csv", text)
    with pytest.raises(StreamsigError, match=message):
        read_recording(samples.own_csv(tmp_path))


def test_two_label_files_that_differ_are_refused(tmp_path):
    write_labels(tmp_path / "take.labels.csv", SPANS)
    write_labels(tmp_path / "take.labels.txt", SPANS[:1])
    with pytest.raises(StreamsigError, match="Keep one"):
        read_recording(samples.own_csv(tmp_path))


@pytest.mark.parametrize("name", FILES)
def test_a_mutated_file_gives_labels_or_a_clear_error(tmp_path, name):
    rng, path = random.Random(name), tmp_path / name
    for _ in range(MUTATIONS):
        path.write_bytes(mutated(FILES[name].encode(), rng))
        try:
            assert all(span.start < span.end for span in read_labels(path, "take") if abs(span.end) < 1e9)
        except StreamsigError as error:
            assert name in str(error)


def test_recordings_whose_names_differ_in_case_keep_their_own_labels(tmp_path):
    for name in ("A.mp4", "a.mp4"):
        save(tmp_path / name, "")
    if len(list(tmp_path.iterdir())) == 1:
        pytest.skip("this file system ignores case")
    write_labels(tmp_path / "A.labels.csv", SPANS)
    assert (labels_beside(tmp_path / "A.mp4"), labels_beside(tmp_path / "a.mp4")) == (SPANS, None)


def test_quotes_in_audacity_labels_are_text(tmp_path):
    labels = ['"wave', "kick", '"big" clap', 'bow"']
    path = save(
        tmp_path / "a.txt", samples.lines(([i, i + 1, label] for i, label in enumerate(labels)), "\t")
    )
    assert [span.label for span in read_labels(path)] == labels


def bounds(path, recording):
    return [(round(span.start, 3), round(span.end, 3), span.label) for span in read_labels(path, recording)]


def test_boris_times_are_those_of_each_video(tmp_path):
    header = (
        "Observation id,Source,Time offset (s),Media duration (s),Behavior,Start (s),Stop (s),Media file name"
    )
    observation = "day,player #1:/v/a.mp4;/v/b.mp4|player #2:/v/side.mp4,100,10.000;20.000|30.000"
    events = ["wave,101,102,/v/a.mp4", "sit,109,111,/v/a.mp4", "clap,115,116,/v/b.mp4"]
    path = save(tmp_path / "day.csv", "\n".join([header, *(f"{observation},{event}" for event in events)]))
    assert bounds(path, "a") == [(1, 2, "wave"), (9, 10, "sit")]
    assert bounds(path, "b") == [(0, 1, "sit"), (5, 6, "clap")]
    assert bounds(path, "side") == bounds(path, "day") == [(1, 2, "wave"), (9, 11, "sit"), (15, 16, "clap")]


def test_an_older_boris_export_times_only_its_first_video(tmp_path):
    text = (
        "Player #1,a.mp4,,\nPlayer #1,b.mp4,,\nTime offset (s),-1.5,,\nTime,Media file path,Behavior,Status\n"
        "1,a.mp4,wave,START\n2,a.mp4,wave,STOP\n15,b.mp4,clap,START\n16,b.mp4,clap,STOP\n"
    )
    path = save(tmp_path / "day.csv", text)
    assert bounds(path, "a") == [(2.5, 3.5, "wave")]
    with pytest.raises(StreamsigError, match=r"when 'b' begins.*BORIS 8"):
        read_labels(path, "b")


def test_elan_labels_come_from_the_only_tier_or_the_one_named_for_them(tmp_path):
    document, path = pytest.importorskip("pympi").Eaf(), samples.own_csv(tmp_path)
    document.add_linked_file("file:///v/take.mp4", mimetype="video/mp4", time_origin=50)

    def spans_with(tier, annotations):
        document.add_tier(tier)
        for annotation in annotations:
            document.add_annotation(tier, *annotation)
        document.to_file(tmp_path / "take.eaf")
        return read_recording(path).spans

    assert spans_with("hands", [(50, 150, "wave"), (200, 350, "sit down"), (360, 370, "")]) == SPANS
    with pytest.raises(StreamsigError, match=r"'hands', 'speech'.*`label`"):
        spans_with("speech", [(0, 100, "hello")])
    assert spans_with("Label", [(50, 150, "wave")]) == SPANS[:1]
