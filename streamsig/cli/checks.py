"""Mistakes that several commands refuse before the work, not after it."""

from pathlib import Path

from streamsig.errors import StreamsigError


def check_folder_of(output: Path) -> None:
    if not output.parent.is_dir():
        raise StreamsigError(f"Cannot write {output}: there is no folder {output.parent}.")


def check_model_output(output: Path) -> None:
    check_folder_of(output)
    if output.exists() and output.suffix.lower() != ".ssm" and output.stat().st_size:
        raise StreamsigError(f"{output} exists and is not a .ssm model, so it is kept. Choose another name.")
