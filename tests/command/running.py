"""Runs the built command as a user's shell would."""

import json
import os
import resource
import subprocess
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[2]
PROGRAM = os.environ.get("TAILRACE_PROGRAM", str(SOURCE / "build" / "tailrace"))


def tailrace(*words, status=0, **options):
    """The options are those of subprocess.run. A hang fails the test too."""
    command = [PROGRAM, *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, timeout=600, **options)
    assert done.returncode == status, done.stderr
    return done


def summary(*words, **options):
    return json.loads(tailrace(*words, "--device", "cpu", "--json", **options).stdout)


def refusal(*words):
    """The one line with which bad input is turned away, by a process that may have a gigabyte."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))

    done = tailrace(*words, "--device", "cpu", "--threads", 1, "--quiet", status=2, preexec_fn=cap)
    (line,) = [line for line in done.stderr.splitlines() if line.startswith("tailrace:")]
    return line
