"""A sample of `python -m benchmarks.mutations`, in a process of its own because of the memory cap."""

import subprocess
import sys
from pathlib import Path

PROGRAM = """
import sys
from benchmarks.mutations import cap_memory, load, try_messages, try_model_files

model = load(sys.argv[1])
cap_memory()
print(try_messages(model, 5000, seed=1), try_model_files([model], 150, seed=1))
"""


def test_mutated_messages_and_model_files_are_refused_or_do_no_harm(performer_model_path):
    command = [sys.executable, "-c", PROGRAM, performer_model_path]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    messages, files = map(int, done.stdout.split())
    assert 1000 < messages < 5000
    assert 30 < files < 150
