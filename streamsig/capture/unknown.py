"""What to say about a file that no format claims: what was seen in it, and the shortest way to our CSV."""

import re
from pathlib import Path

from streamsig.capture.parsing.table import filled, find_table
from streamsig.capture.parsing.text import TEXT_SUFFIXES, Probe, numbered_lines, shown
from streamsig.errors import StreamsigError

_HEADER = "`time,nose_x,nose_y,left_wrist_x,...`"
_OWN_CSV = f"Save it as a CSV with a row for each frame, under a header such as {_HEADER}"
_EXPORTS = {
    (".xls", ".xlsx", ".ods", ".numbers"): 'a spreadsheet. Save it as "CSV UTF-8"',
    (".h5", ".hdf5", ".slp"): "an HDF5 file. Export it as CSV, which DeepLabCut and SLEAP both can",
    (".fbx", ".glb", ".gltf", ".blend"): "a 3D scene. Export its animation as BVH",
    (
        ".jpg",
        ".jpeg",
        ".png",
    ): "a single picture. Give a video, or a table of the poses found in such pictures",
}


def unknown_format(path: Path) -> StreamsigError:
    probe = Probe(path)
    for suffixes, advice in _EXPORTS.items():
        if probe.suffix in suffixes:
            return StreamsigError(f"{path} is {advice}.")
    if probe.suffix in TEXT_SUFFIXES:
        next(numbered_lines(path), None)  # says so if it is not UTF-8
    seen, way_out = _content(probe)
    return StreamsigError(
        f"{path} is in no known format: {seen}. {way_out}, or name its format with --format."
    )


def _content(probe: Probe) -> tuple[str, str]:
    if "\0" in probe.head or "\N{REPLACEMENT CHARACTER}" in probe.head[:200]:
        return "it is not text", _OWN_CSV
    if probe.head.lstrip().startswith(("{", "[")):
        keys = list(dict.fromkeys(re.findall(r'"([^"]{1,30})"\s*:', probe.head)))[:6]
        return (
            f"it is JSON with {'the keys ' + ', '.join(map(shown, keys)) if keys else 'lists only'}",
            _OWN_CSV,
        )
    if (table := find_table(probe, lambda cells: len(filled(cells)) > 2)) is None:
        return f"it is text that starts with {shown(probe.first_line.strip())}", _OWN_CSV
    cells = filled(table.first.cells)
    seen = f"it is a table of {len(cells)} columns that starts with {shown(', '.join(cells))}"
    if 2 * sum(bool(re.fullmatch(r"[-+.,\deE]+", cell)) for cell in cells) > len(cells):
        return seen, f"Put a header above it that names the columns, such as {_HEADER}"
    return seen, f"Rename the columns to the pattern {_HEADER}"
