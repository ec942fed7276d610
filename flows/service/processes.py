"""Child processes that are started again if they die, and stopped with all that they began."""

import logging
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import psutil

GRACE_SECONDS = 15

log = logging.getLogger("burnish")


class Child:
    def __init__(self, output: Path, module: Sequence[str], environment: Mapping[str, str]) -> None:
        self.output, self._module, self._environment = output, module, environment
        self._family: set[psutil.Process] = set()
        self._start()

    def _start(self) -> None:
        with self.output.open("ab") as file:
            # In a session of its own, a terminal's Ctrl-C does not reach it out of turn.
            self._process = psutil.Popen(
                [sys.executable, "-P", "-m", *self._module],
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=file,
                stderr=file,
                start_new_session=True,
            )
        self._family.add(self._process)

    @property
    def has_ended(self) -> bool:
        return self._process.poll() is not None

    def family(self) -> set[psutil.Process]:
        """Remembered from call to call, since a flow's process outlives a killed worker."""
        for member in list(self._family):
            with suppress(psutil.Error):
                self._family.update(member.children(recursive=True))
        self._family = set(filter(_lives, self._family))
        return self._family

    def keep_alive(self) -> None:
        self.family()
        if self.has_ended:
            log.warning("The %s ended, and starts again; see %s", self.output.stem, self.output)
            self._start()


def stop(children: Sequence[Child]) -> None:
    for signal in (psutil.Process.terminate, psutil.Process.kill):
        for member in [member for child in children for member in child.family()]:
            with suppress(psutil.Error):
                signal(member)
        deadline = time.monotonic() + GRACE_SECONDS
        while any(child.family() for child in children) and time.monotonic() < deadline:
            time.sleep(0.1)


def _lives(process: psutil.Process) -> bool:
    with suppress(psutil.Error):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
