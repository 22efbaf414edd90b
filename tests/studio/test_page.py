"""The main paths, in a real browser."""

import os
import re
import shlex
import socket
import subprocess
import sys
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

import streamsig
from streamsig.capture.files import read_recording
from streamsig.capture.labels import labels_beside
from streamsig.capture.performer import perform, take
from streamsig.capture.writing import write_recording
from streamsig.training.config import load_label_settings
from tests.commands import run
from tests.displays import virtual_display
from tests.peers import until
from tests.studios import free_port, running_studio, with_takes

NO_CAMERA = "99"
HOSTILE = '<img src=x onerror="document.title=1">'


def knows(page, count):
    expect(page.locator("#model-state")).to_have_text(re.compile(f"Knows {count} gesture"))


def ask(page, action):
    chip = page.get_by_label("Ask the performer").get_by_role("button", name=action, exact=True)
    page.get_by_label("Other actions").wait_for()
    chip.click() if chip.count() else page.get_by_label("Other actions").select_option(action)


def performed(page, action):
    """Ask for an action, and wait until its event has ended."""
    expect(page.locator(".banner")).to_have_count(0)
    ask(page, action)
    expect(page.locator(".banner.ended")).to_contain_text(action)


def add(page, label):
    page.get_by_label("Name of a new gesture").fill(label)
    page.keyboard.press("Enter")
    expect(page.locator(".card.open .head .name")).to_have_text(label)


def drag(page, lane, start, end):
    """Between two shares of a lane's width."""
    box = page.locator(lane).bounding_box()
    page.mouse.move(box["x"] + start * box["width"], box["y"] + box["height"] / 2)
    page.mouse.down()
    page.mouse.move(box["x"] + end * box["width"], box["y"] + box["height"] / 2, steps=3)
    page.mouse.up()


def ink(page, canvas):
    """The share of a canvas that is painted."""
    return page.locator(canvas).evaluate(
        """canvas => canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data
            .filter((alpha, index) => index % 4 === 3 && alpha).length / canvas.width / canvas.height"""
    )


def files(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.glob("[!.]*/*"))


def test_a_newcomer_without_a_camera_teaches_a_gesture_and_loses_nothing(visit, tmp_path):
    with running_studio(folder := tmp_path / "new", "--source", NO_CAMERA) as studio:
        page = visit(studio)
        expect(page.get_by_role("alert")).to_contain_text(f"Camera {NO_CAMERA} is not available")
        page.get_by_role("button", name="Synthetic performer").click()
        expect(page.locator("#model-state")).to_have_text("Starter model")
        expect(page.locator(".banner").first).to_be_visible()
        assert ink(page, "#live") > 0.01

        add(page, "swipe_left")
        page.get_by_label("Countdown").select_option("1")
        page.get_by_role("button", name="Record 3 takes").click()
        expect(page.locator(".prompt.recording")).to_contain_text("take 1 of 3")
        page.reload()
        second = visit(studio)
        expect(second.locator(".prompt")).to_contain_text("take 3 of 3")
        second.keyboard.press("Escape")
        second.close()
        expect(page.locator(".prompt")).to_have_count(0)
        knows(page, 1)
        expect(page.locator(".card.open")).to_contain_text("Record 1 more")
        performed(page, "swipe_left")

        page.keyboard.press("r")
        expect(page.locator(".take")).to_have_count(3)
        studio.process.kill()
        expect(page.get_by_role("alert")).to_contain_text("The studio has stopped")
    assert files(folder) == [f"swipe_left/take_00{number}.csv" for number in (1, 2, 3)]
    with running_studio(folder, "--source", NO_CAMERA) as studio:
        until(lambda: streamsig.load(folder / "model.ssm").trained_on["takes"] == 3, 120)
        studio.process.terminate()
        assert studio.process.wait() == 0
    assert run("train", folder, "-o", tmp_path / "again.ssm").err.count("Left out") == 0


def test_takes_and_gestures_are_edited_and_the_edits_undone(visit, tmp_path):
    folder = with_takes(tmp_path / "gestures", ["clap"], 2)
    whole = read_recording(folder / "clap/take_001.csv").duration
    with running_studio(folder, "--source", NO_CAMERA) as studio:
        page = visit(studio)
        page.get_by_label("Replay clap/take_001.csv").click()
        page.locator("dialog .grip").first.wait_for()
        drag(page, "dialog .lane.editable", 0.99, 0.49)
        until(lambda: ink(page, "dialog canvas") > 0.01)
        page.get_by_role("button", name="Trim").click()
        expect(page.locator(".toast")).to_contain_text("Trimmed")
        assert read_recording(folder / "clap/take_001.csv").duration == pytest.approx(whole / 2, abs=0.06)

        page.get_by_label("Replay clap/take_002.csv").click()
        page.keyboard.press("Delete")
        expect(page.locator(".take")).to_have_count(1)
        page.keyboard.press("F2")
        page.get_by_label("New name").fill(HOSTILE)
        page.keyboard.press("Enter")
        expect(page.locator(".card.open .head .name")).to_have_text(HOSTILE)
        knows(page, 1)
        assert streamsig.load(folder / "model.ssm").labels == (HOSTILE,)
        page.set_viewport_size({"width": 640, "height": 720})
        for key, tab in {"y": "try", "c": "connect", "v": "review", "t": "teach"}.items():
            page.keyboard.press(key)
            page.locator(f"body[data-tab={tab}]").wait_for()
            assert page.locator("main img").count() == 0
            assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

        page.get_by_label("Delete the gesture").click()
        expect(page.locator("#model-state")).to_have_text("Starter model")
        for undone in ("Deleted <img", "Renamed clap", "Deleted clap/take_002", "Trimmed"):
            page.keyboard.press("Control+z")
            expect(page.locator(".toast")).to_contain_text(f"Undone: {undone}")
        assert files(folder) == ["clap/take_001.csv", "clap/take_002.csv"]
        assert read_recording(folder / "clap/take_001.csv").duration == whole

        (folder / "labels.toml").write_text("[clap")
        page.evaluate("dispatchEvent(new Event('focus'))")
        expect(page.locator(".note", has_text="labels.toml").first).to_be_visible()


@pytest.fixture(scope="module")
def taught(tmp_path_factory, performer_model_path):
    """A studio on the performer, with a model that was trained elsewhere, and a display for keys."""
    folder = with_takes(tmp_path_factory.mktemp("taught") / "gestures", ["wave", "clap", "punch"])
    (folder / "model.ssm").write_bytes(performer_model_path.read_bytes())
    with (
        virtual_display() as environment,
        running_studio(folder, "--source", "demo", env=environment) as studio,
    ):
        yield studio


@contextmanager
def printing(command):
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def test_the_snippets_receive_what_the_outputs_send(visit, taught, browser, performer_model_path):
    page, code = visit(taught, "connect"), {}
    knows(page, 3)
    assert (taught.folder / "model.ssm").read_bytes() == performer_model_path.read_bytes()
    ports = {
        "WebSocket": free_port(),
        "ZeroMQ": free_port(),
        "OSC": f"127.0.0.1:{free_port(socket.SOCK_DGRAM)}",
    }
    page.get_by_label("Key for clap").fill("right")
    for (output, port), language in zip(ports.items(), ("JavaScript", "Python", "OSC"), strict=True):
        page.get_by_role("region", name=output).get_by_role("textbox").fill(str(port))
        page.get_by_role("button", name=language, exact=True).click()
        expect(page.locator("#snippet")).to_contain_text(str(port).split(":")[-1])
        page.get_by_role("button", name=f"Switch {output} on").click()
        expect(page.get_by_role("switch", name=output)).to_be_checked()
        code[language] = page.locator("#snippet").inner_text()
    page.get_by_role("switch", name="Key presses").click()

    python, heard = [sys.executable, "-u", "-c"], []
    with printing([*python, code["Python"]]) as one, printing([*python, code["OSC"]]) as other:
        with browser.new_page() as site:
            site.goto(f"http://127.0.0.1:{ports['WebSocket']}/")
            site.on("console", lambda line: heard.append(line.text))
            site.evaluate(f"() => {{ {code['JavaScript']} }}")
            for listener in (one, other):
                os.set_blocking(listener.stdout.fileno(), False)
                until(
                    lambda it=listener: performed(page, "clap") or it.stdout.readline() == "Seen: clap\n", 120
                )
        assert "Seen: clap" in heard
    for output, line in [
        ("Key presses", "clap pressed right"),
        ("OSC", "/streamsig/end"),
        ("ZeroMQ", '"clap"'),
    ]:
        expect(page.get_by_role("region", name=output).get_by_label("Sent")).to_contain_text(line)

    page.get_by_role("button", name="Command").click()
    command = shlex.split(page.locator("#snippet").inner_text())
    for output in [*ports, "Key presses"]:
        page.get_by_role("switch", name=output).click()
        expect(page.get_by_role("switch", name=output)).not_to_be_checked()
    command.remove("--press=clap=right")  # this process has no display
    assert run(*command[1:], "--seconds", 0.2, "--no-window").status == 0  # so the ports are free again
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.suggested_filename == "gestures.ssm"
    assert download.value.path().read_bytes() == performer_model_path.read_bytes()


def test_a_recording_is_labelled_from_what_the_model_found(visit, taught, tmp_path):
    stream = perform([2.0, "clap", 3.0, "kick", 3.0], 7)
    write_recording(upload := tmp_path / "my session.csv", stream.frames())
    page, kick = visit(taught, "review"), stream.spans[1]
    page.locator("#file").set_input_files(upload)
    page.locator(".span.detected", has_text="clap").click()
    page.keyboard.press("Escape")
    page.get_by_placeholder("new gesture").fill("kick")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="kick")).to_have_attribute("aria-pressed", "true")
    drag(page, ".lane.editable", kick.start / stream.duration, kick.end / stream.duration)
    drag(page, ".lane.editable", 0.9, 0.95)
    page.keyboard.press("Control+z")
    page.reload()
    expect(page.locator(".editable .span")).to_have_text(["clap", "kick"])
    assert labels_beside(taught.folder / upload.name) is None
    page.keyboard.press("s")
    knows(page, 4)
    for saved, true in zip(labels_beside(taught.folder / upload.name), stream.spans, strict=True):
        assert (saved.label, saved.start, saved.end) == pytest.approx(
            (true.label, true.start, true.end), abs=0.5
        )
    expect(page.locator(".span.detected")).to_have_text(["clap", "kick"])

    page.get_by_label("Delete my session.csv").click()
    knows(page, 3)
    upload.write_text("not poses")
    page.locator("#file").set_input_files(upload)
    expect(page.locator(".toast.failed")).to_contain_text("my session.csv")


def test_corrections_become_takes_and_the_new_model_takes_over(visit, taught):
    page, folder = visit(taught, "try"), taught.folder
    punch = page.get_by_role("region", name="punch")
    performed(page, "punch")
    expect(punch.locator(".count")).to_have_text("1")
    page.keyboard.press("n")
    expect(page.get_by_role("button", name="nothing")).to_have_attribute("aria-pressed", "true")
    assert 1 < read_recording(folder / "none/take_001.csv").duration < 5
    page.locator(".toast").get_by_role("button", name="Undo").click()
    page.get_by_label("Correct the event").get_by_role("button", name="punch").click()
    expect(page.locator(".toast")).to_contain_text("a take of punch")
    assert [file for file in files(folder) if "none" in file or "004" in file] == ["punch/take_004.csv"]

    punch.get_by_label("Sensitivity").fill("0.7")
    punch.get_by_label("Either hand").click()
    expect(punch.get_by_label("Either hand")).to_be_checked()
    knows(page, 3)
    model, settings = (
        streamsig.load(folder / "model.ssm"),
        load_label_settings(folder / "labels.toml")["punch"],
    )
    assert (settings.either_hand, settings.sensitivity, model.sensitivity_of("punch")) == (True, 0.7, 0.7)
    assert model.trained_on["examples"]["punch"] == 4

    page.get_by_role("region", name="wave").get_by_role("button", name="Missed").click()
    expect(page.locator(".toast.failed")).to_contain_text("Nothing like wave")
    performed(page, "wave")
    page.keyboard.press("n")  # which leaves a wave that no event stands for
    expect(page.locator(".toast")).to_contain_text("counter-example")
    page.get_by_role("region", name="wave").get_by_role("button", name="Missed").click()
    expect(page.locator(".toast")).to_contain_text("a take of wave")
    assert (
        model.probabilities([read_recording(folder / "wave/take_004.csv")])[0, model.labels.index("wave")]
        > 0.8
    )


def test_no_key_is_pressed_while_a_take_is_recorded(visit, taught):
    page = visit(taught, "connect")
    taught.command("SetOutput", kind="keys", on=True, setting={"clap": "n"})
    taught.command("Record", label="clap", takes=2, seconds=4, countdown=0.2)
    expect(page.locator(".prompt")).to_contain_text("take 2 of 2")
    page.keyboard.press("y")
    expect(page.locator(".correction .subject")).to_contain_text("clap")
    page.keyboard.press("n")  # as the gesture would
    page.keyboard.press("c")
    page.keyboard.press("Escape")
    expect(page.locator(".prompt")).to_have_count(0)
    expect(page.get_by_label("Sent")).to_contain_text("Nothing yet")
    expect(page.get_by_label("Undo")).to_have_attribute("title", "Undo: Recorded a take of clap")
    taught.command("SetOutput", kind="keys", on=False, setting={})


def test_a_hand_gesture_is_taught_and_the_track_can_be_changed(visit, tmp_path):
    with running_studio(with_takes(tmp_path, ["victory"], 2, "hands"), "--source", "demo") as studio:
        page = visit(studio)
        expect(page.get_by_role("button", name="Hands")).to_have_attribute("aria-pressed", "true")
        page.get_by_label("Countdown").select_option("1")
        page.get_by_role("button", name="Record 1 take").click()
        expect(page.locator(".take")).to_have_count(3)
        knows(page, 1)
        performed(page, "victory")
        expect(page.locator(".banner")).to_contain_text("right hand")
        page.get_by_role("button", name="Body").click()
        expect(page.locator(".note", has_text="Not recognized at present: victory")).to_be_visible()
        assert read_recording(tmp_path / "victory/take_003.csv").layout.name == "hands42"


def test_a_video_shows_its_pictures_and_none_is_stored(visit, data, tmp_path):
    video = data / "videos/asl_webcam/thanks.mkv"
    with running_studio(tmp_path, "--source", video) as studio:
        page = visit(studio)
        until(lambda: ink(page, "#live") > 0.5, 120)
        expect(page.get_by_role("alert")).to_contain_text("thanks.mkv has ended")
        page.get_by_role("link", name="Label a video").click()
        page.locator("#file").set_input_files(video)
        until(lambda: ink(page, "#below canvas") > 0.5, 120)
        page.keyboard.press("Space")
        expect(page.get_by_label("Pause")).to_be_visible()
        expect(page.locator(".playhead")).to_have_attribute("style", re.compile("left: 100%"))
        assert [path.name for path in tmp_path.rglob("*")] == ["thanks.mkv"]


def test_a_take_of_another_gesture_is_marked_until_it_is_deleted(visit, tmp_path):
    with_takes(tmp_path, ["squat", "kick"])
    write_recording(tmp_path / "kick/take_004.csv", take("squat", 3).frames())
    with running_studio(tmp_path, "--source", "demo") as studio:
        page = visit(studio)
        knows(page, 2)
        page.locator(".card .head .name", has_text="kick").click()
        expect(page.locator(".card.open .advice")).to_contain_text("looks like squat")
        expect(page.get_by_title("kick/take_004.csv")).to_have_text("left out")
        page.get_by_title("kick/take_004.csv").click()
        page.get_by_role("dialog").get_by_role("button", name="Delete").click()
        expect(page.get_by_text("left out")).to_have_count(0)
