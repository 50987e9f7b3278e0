"""A `locksim serve` child process on free ports and a manual clock."""

import json
import os
import subprocess
from pathlib import Path
from typing import Any, Self

from redis import Redis

BINARY = os.environ.get("LOCKSIM_BINARY", Path(__file__).parents[2] / "target/debug/locksim")
PASSWORD = "open-sesame"
KEY = "order:42"
PLANNED = f"FAILOVER master:{KEY}"
CRASH = f"KILL master:{KEY}; ADVANCE 17s"


def host_and_port(address: str) -> tuple[str, int]:
    host, port = address.rsplit(":", 1)
    return host, int(port)


class Locksim:
    def __init__(self, topology: str, *extra_flags: str) -> None:
        flags = f"--port 0 --json --exit-with-stdin --clock manual --password {PASSWORD}".split()
        command = [str(BINARY), "serve", "--topology", topology, *flags, *extra_flags]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        assert self._process.stdout
        ready = json.loads(self._process.stdout.readline())
        self._control = Redis(*host_and_port(ready["control"]), password=PASSWORD)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._control.close()
        self._process.communicate()

    def addresses(self, role: str) -> list[tuple[str, int]]:
        return [host_and_port(node["addr"]) for node in self.query("NODES") if node["role"] == role]

    def act(self, actions: str) -> None:
        """Performs actions that are separated by semicolons."""
        for action in actions.split(";"):
            self._control.execute_command("SIM", action)

    def query(self, action: str) -> Any:
        return json.loads(self._control.execute_command("SIM", action))

    def verdict(self) -> list[str]:
        """Each finding of VERIFY as its kind and any cause."""
        return [f"{found['kind']} {found['cause'] or ''}".strip() for found in self.query("VERIFY")]
