"""`streamsig record`."""

import logging
import shlex
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from streamsig.capture.network.endpoints import POSES
from streamsig.capture.network.keys import Keys
from streamsig.capture.options import ReadOptions
from streamsig.capture.source_kinds import refuse_unused, source_kind
from streamsig.capture.sources.lookup import find_source
from streamsig.cli.checks import check_model_output
from streamsig.cli.interruption import on_interruption
from streamsig.cli.live_run import run_live
from streamsig.cli.options import POSITIVE, Number, read_options
from streamsig.cli.output_options import Outputs
from streamsig.errors import StreamsigError
from streamsig.live.teaching.folder import TakeFolder, parse_labels
from streamsig.live.teaching.keyboard import is_attended
from streamsig.live.teaching.recording import record_takes
from streamsig.live.teaching.sequence import TakeSequence, plan_takes
from streamsig.live.window.screen import open_screen

log = logging.getLogger("streamsig")
REVIEW_SECONDS = 3.0
MAX_SECONDS = 600
GRACE_SECONDS = 30.0
"""After Ctrl-C, a take that is being written to a slow disk gets this long."""
# What `live` must be told as well, to read the same source.
_LIVE_OPTIONS = """no_window format layout fps axes mirror aspect pose_model hand_model max_people track
    streams bind key allow server_key insecure"""


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--labels", required=True, metavar="A,B,C", help="The actions; or `none`, for a counter-example."
)
@click.option("--source", default="webcam", show_default=True, help="Any source of `live`.")
@click.option("--takes", type=click.IntRange(1, 1000), default=3, show_default=True, help="For each label.")
@click.option("--seconds", type=Number(0.2, MAX_SECONDS), default=3.0, show_default=True, help="Of a take.")
@click.option("--countdown", type=Number(0, 60), default=3.0, show_default=True, help="Before a take.")
@click.option("--rest", type=Number(0, MAX_SECONDS), default=8.0, show_default=True, help="Of the rest take.")
@click.option("--subject", help="Who performs. Their takes go into a folder of this name.")
@click.option("-o", "--output", type=click.Path(dir_okay=False), help="Train this model afterwards, unasked.")
@click.option("--no-window", is_flag=True, help="Prompt in the terminal only.")
@click.option("--speed", type=POSITIVE, default=1.0, help="Times a file's own pace.")
@click.option("--stream", "streams", metavar="NAME", multiple=True, help="Which of a feed's streams.")
@click.option("--bind", is_flag=True, help="Bind the feed, for its sender to connect to.")
@click.option("--key", help="Your secret key, for a feed.")
@click.option("--allow", multiple=True, help="With --bind, a public key that may connect.")
@click.option("--server-key", help="The public key of the feed's sender.")
@click.option("--insecure", is_flag=True, help="Bind beyond loopback without keys, open to anyone.")
@read_options
def command(
    folder: Path,
    labels: str,
    source: str,
    takes: int,
    seconds: float,
    countdown: float,
    rest: float,
    subject: str | None,
    output: str | None,
    no_window: bool,
    options: ReadOptions,
    **reading: Any,
) -> None:
    """Record prompted takes into the data set FOLDER. What is in it already is kept."""
    if "://" not in source and _given("bind", "streams", "server_key"):
        raise StreamsigError(
            f"--bind, --stream and --server-key are for pose feeds. Name one, as in --source {POSES}."
        )
    actions = parse_labels(labels)
    if not actions and (not rest or _given("takes", "seconds")):
        raise StreamsigError(
            "--labels none records one rest take. Set its length with --rest alone, above 0."
        )
    refuse_unused(reading | asdict(options), [source_kind(source, options.format)], people=2)
    found = find_source(source, skip=False, **reading, **asdict(options))
    destination = TakeFolder(folder, actions, subject)
    if output:  # which may lie in the folder that has just been made
        check_model_output(Path(output))
    screen = None if no_window else open_screen()
    attended = screen is not None or is_attended()
    plan = plan_takes(actions, takes, seconds, rest)
    sequence = TakeSequence(plan, destination, countdown, REVIEW_SECONDS if attended else 0)
    length = sum(countdown + take.seconds for take in plan)
    keys = " r redoes the last take; q stops." if attended else ""
    log.info("%d takes, about %.0f s.%s", len(plan), length, keys)
    try:
        with on_interruption(lambda: None, GRACE_SECONDS) as signals:
            stopped = record_takes(sequence, found, screen, signals)
    finally:
        if saved := sum(take.path is not None for take in plan):
            log.info("Saved %d of %d takes in %s.", saved, len(plan), folder)
    if saved < len(plan) and not stopped:
        advice = (
            f"The takes need {length:.0f} s with someone in view; see --takes, --seconds and --countdown."
        )
        if not saved:
            raise StreamsigError(f"{source} ended before the first take was whole. {advice}")
        log.warning("%s ended early. %s", source, advice)
    if not saved:
        return
    model = Path(output or f"{folder.resolve() if folder.name in ('', '..') else folder}.ssm")
    interrupted = stopped and saved < len(plan)
    asking = is_attended() and not interrupted
    trained = _offer_training(folder, model, options.people, bool(output) and not interrupted, asking)
    if trained and asking and click.confirm("Go live with it?", True, err=True):
        reading["speed"], names = 1.0, ("key", "allow", "server_key", "insecure")
        outputs = Outputs(keys=Keys.read(*(reading[name] for name in names)), no_window=no_window)
        run_live([source], model, outputs, options=options, **reading)
    else:
        live = ["live", _as_argument(source), "--model", str(model), *_given(*_LIVE_OPTIONS.split())]
        log.info("To go live: %s", shlex.join(["streamsig", *live]))


def _offer_training(folder: Path, model: Path, in_picture: int, ordered: bool, asking: bool) -> bool:
    """Train if that was ordered or the person agrees; otherwise say how to do it later."""
    people, replaces = 2 if in_picture == 2 else None, " It replaces the one that is there." * model.exists()
    if ordered or (asking and click.confirm(f"Train the model {model} now?{replaces}", True, err=True)):
        from streamsig.cli.train import train_and_report

        train_and_report((folder,), model, people=people)
        return True
    train = ["train", _as_argument(folder), "-o", str(model), *(["--people=2"] if people else [])]
    log.info("To train:   %s", shlex.join(["streamsig", *train]))
    return False


def _as_argument(path: Path | str) -> str:
    return f"./{path}" if str(path).startswith("-") else str(path)


def _given(*names: str) -> list[str]:
    """Those of these options that the user gave, as they would be typed."""
    context, words = click.get_current_context(), []
    for option in context.command.params:
        if option.name in names and context.get_parameter_source(option.name) is ParameterSource.COMMANDLINE:
            value = context.params[option.name]
            for one in value if isinstance(value, tuple) else [value]:
                words += [option.opts[0]] if one is True else [f"{option.opts[0]}={one}"]
    return words
