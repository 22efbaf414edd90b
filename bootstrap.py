"""Install streamsig into .venv, then run the demo or the tests.

python3 bootstrap.py demo [OPTION...]
python3 bootstrap.py test [PYTEST OPTION...]
"""

import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
PYTHON = ROOT / ".venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def python(*arguments: str) -> None:
    if status := subprocess.run([PYTHON, *arguments], cwd=ROOT).returncode:
        sys.exit(status)


def install(*arguments: str) -> None:
    print(f"Installing {' '.join(arguments)}", file=sys.stderr, flush=True)
    python("-m", "pip", "install", "--quiet", "--constraint", "constraints.txt", *arguments)


def main(job: str = "", *options: str) -> None:
    if job not in ("demo", "test"):
        sys.exit(__doc__)
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("streamsig needs Python 3.11 or later.")
    if not PYTHON.exists():
        venv.create(ROOT / ".venv", with_pip=True)
    if job == "demo":
        install("--editable", ".")
        python("-m", "streamsig", "demo", *options)
    else:
        install("--editable", ".[dev,torch,dask]", "setuptools", "wheel")
        install("--no-build-isolation", "iisignature")  # its build imports NumPy
        python(
            "-m", "pytest", "--numprocesses", "auto", "--maxprocesses", "4", "--dist", "loadfile", *options
        )


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
