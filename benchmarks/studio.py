"""The studio's delays, through its page in Chromium.

    python -m benchmarks.studio

The data set has six gestures with three takes each. A second tab never asks for a frame. With the synthetic
performer, a click on an event corrects it. With a video behind the camera interface and MediaPipe running,
a click on "Either hand" starts the training.
"""

import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

import numpy as np
import psutil
import zmq
from playwright.sync_api import Page, expect

from benchmarks.tables import data_folder, print_table
from tests.browsers import chromium
from tests.studios import RunningStudio, free_port, running_studio, with_takes

LABELS = ("wave", "clap", "punch", "kick", "swipe_left", "swipe_right")
ROUNDS, IDLE_SECONDS, PATIENCE_MS = 5, 6, 300_000
WITH_PLAYED_CAMERA = """
import itertools, sys, pathlib, pytest
from streamsig.cli import main
from tests.videos import PlayedCamera, cv2, pictures_of
pictures = [cv2.resize(picture, (640, 480)) for picture in pictures_of(pathlib.Path(sys.argv[1]), 50, 250)]
PlayedCamera(itertools.cycle(pictures + pictures[::-1])).plug_in(pytest.MonkeyPatch())
main(sys.argv[2:])
"""
WATCH = """async () => {
  window.delays = [];
  live.addEventListener("drawn", ({ detail }) => delays.push(Date.now() - detail.arrived));
  window.stalled = new WebSocket(new URL("socket", location.href).href.replace("http", "ws"));
  window.view = (await import("./state.js")).view;
}"""
TIME_NEW_MODELS = """async (selector) => {
  const [version, began] = [view.model.version, performance.now()];
  const until = async (holds) => {
    while (!holds()) await new Promise((wake) => setTimeout(wake, 10));
    return (performance.now() - began) / 1000;
  };
  document.querySelector(selector).click();
  return [await until(() => view.model.version !== version), await until(() => view.model.training === null)];
}"""


class Watch:
    """Collects the page's delays, and recognition's lag from the `stats` that the studio publishes."""

    def __init__(self, studio: RunningStudio, page: Page) -> None:
        self._page, self._stats, port = page, zmq.Context.instance().socket(zmq.SUB), free_port()
        studio.command("SetOutput", kind="zeromq", on=True, setting=str(port))
        self._stats.connect(f"tcp://127.0.0.1:{port}")
        self._stats.subscribe("stats/")
        page.evaluate(WATCH)

    def read(self) -> tuple[list[float], list[float]]:
        """Milliseconds since the last call: each frame's way to the page, and each second's worst lag."""
        lags = []
        while self._stats.poll(0):
            lags.append(1000 * json.loads(self._stats.recv_multipart()[1])["lag"]["max"])
        return self._page.evaluate("delays.splice(0)"), lags

    def close(self) -> None:
        self._stats.close(0)


def worker_seconds(studio: RunningStudio) -> float:
    return sum(sum(child.cpu_times()[:2]) for child in psutil.Process(studio.process.pid).children())


def rows(name: str, studio: RunningStudio, page: Page, has_performer: bool) -> Iterator[list[str]]:
    def row(doing: str, delays: list[float], lags: list[float], *more: str) -> list[str]:
        median, high = np.percentile(delays, [50, 95])
        return [f"{name}, {doing}", f"{median:.0f}", f"{high:.0f}", f"{max(lags):.0f}", *more]

    page.goto(f"{studio.address}#try")
    expect(page.locator("#model-state")).to_have_text("Knows 6 gestures")
    expect(page.locator("#overlay .message")).to_have_count(0)
    with closing(Watch(studio, page)) as watch:
        page.evaluate(TIME_NEW_MODELS, ".score [role=switch]")  # after which the worker is warm
        watch.read()
        time.sleep(IDLE_SECONDS)
        yield row("idle", *watch.read(), "", "", "")
        delays, lags, seconds, used = [], [], [], worker_seconds(studio)
        for round_ in range(ROUNDS):
            label, button = LABELS[round_ % 3], ".score [role=switch]"
            if has_performer:
                studio.command("Act", label=label)
                expect(page.locator(".banner.ended")).to_contain_text(label)
                button = f".correction [title={label}]"
            watch.read()
            seconds.append(page.evaluate(TIME_NEW_MODELS, button))
            for collected, new in zip((delays, lags), watch.read(), strict=True):
                collected += new
        processor = (worker_seconds(studio) - used) / ROUNDS
        waits = [f"{np.median(wait):.1f} ({max(wait):.1f})" for wait in np.transpose(seconds)]
        yield row("training", delays, lags, *waits, f"{processor:.1f}")


def measure() -> Iterator[list[str]]:
    camera = [sys.executable, "-c", WITH_PLAYED_CAMERA, str(data_folder() / "videos/exercise/exercise.avi")]
    expect.set_options(timeout=PATIENCE_MS)
    with tempfile.TemporaryDirectory() as top, chromium() as browser:
        folder = with_takes(Path(top), LABELS)
        for name, source, how in [("Performer", "demo", {}), ("Camera", "0", {"program": camera})]:
            with (
                running_studio(folder, "--source", source, **how) as studio,
                browser.new_page(viewport={"width": 1280, "height": 720}) as page,
            ):
                yield from rows(name, studio, page, has_performer=source == "demo")


if __name__ == "__main__":
    header = ["Source", "Frame to page, median ms", "95th percentile", "Recognition's worst lag, ms"]
    header += ["To a new model, median (worst) s", "To the whole model", "Training's processor time, s"]
    print_table(header, measure())
    print(f"\nLoad: {psutil.getloadavg()[0]:.1f} on {os.cpu_count()} cores.")
