"""Each paper's figures beside ours: `python -m benchmarks.papers [TABLE...]`."""

import click

from benchmarks import glds_papers, psf_papers
from benchmarks.tables import print_table

TABLES = {
    f"{method}-{name.removeprefix(f'{method}-')}": rows
    for method, module in (("psf", psf_papers), ("glds", glds_papers))
    for name, rows in module.TABLES.items()
}


@click.command(help="Measure these tables, or all. `psf` and `glds` stand for all of that paper's.")
@click.argument("names", nargs=-1, type=click.Choice(["psf", "glds", *TABLES]))
def main(names: tuple[str, ...]) -> None:
    for name, rows in TABLES.items():
        if not names or name in names or name.partition("-")[0] in names:
            lines = ((r.measure, "" if r.paper is None else f"{r.paper:g}", f"{r.ours:.1f}") for r in rows())
            print_table((name, "Paper", "Ours"), lines)


if __name__ == "__main__":
    main()
