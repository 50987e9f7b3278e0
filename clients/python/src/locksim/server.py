"""The `locksim serve` child, and its control port."""

import json
import os
import subprocess
import tempfile
from collections.abc import Mapping
from importlib.metadata import distribution

import redis


class LockSimError(Exception):
    """The server did not start, or refused an action."""


def find_binary() -> str:
    """The one that LOCKSIM_BINARY names, or else the one that was installed with this package."""
    if named := os.environ.get("LOCKSIM_BINARY"):
        return named
    for file in distribution("locksim").files or ():
        if file.name in ("locksim", "locksim.exe"):
            return str(file.locate())
    raise LockSimError("this installation has no locksim binary; name one in LOCKSIM_BINARY")


class Server:
    """Its standard input is a pipe from this process, so it ends when we do."""

    def __init__(self, flags: Mapping[str, object], password: str | None) -> None:
        command = [find_binary(), "serve", "--json", "--port=0", "--exit-with-stdin"]
        command += [f"--{name}={value}" for name, value in flags.items() if value is not None]
        with tempfile.TemporaryFile() as log:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=log,
                env=os.environ | {"LOCKSIM_PASSWORD": password or ""},
            )
            assert self._process.stdout is not None
            greeting = self._process.stdout.readline()
            if not greeting:
                self._process.communicate()
                log.seek(0)
                raise LockSimError(f"locksim did not start: {log.read().decode().strip()}")
        self.control_url = f"redis://{json.loads(greeting)['control']}"
        # AWAIT bounds its own wait, and an action must never be sent twice.
        self._control = redis.Redis.from_url(
            self.control_url, password=password, socket_timeout=None, retry=None
        )

    def act(self, *words: str | int) -> str:
        try:
            answer = self._control.execute_command("SIM", *words)
        except redis.RedisError as error:
            raise LockSimError(str(error)) from None
        return answer.decode() if isinstance(answer, bytes) else str(answer)

    def close(self) -> None:
        self._control.close()
        if self._process.returncode is None:
            self._process.kill()
            self._process.communicate()
