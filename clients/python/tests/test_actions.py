import socket
import subprocess
import sys
from datetime import timedelta
from urllib.parse import urlparse

import pytest

from locksim import LockSim, LockSimError

ACTIONS = {
    "CLOCK real": lambda sim: sim.clock("real"),
    "SKEW n1 -5s": lambda sim: sim.skew("n1", -5),
    "SKEW n1 +250ms": lambda sim: sim.skew("n1", timedelta(milliseconds=250)),
    "FAILOVER n1 TO n4 FORCE": lambda sim: sim.failover("n1", to="n4", force=True),
    "KILL n1": lambda sim: sim.kill("n1"),
    "RESTART n1 EMPTY": lambda sim: sim.restart("n1", empty=True),
    "HANG n1": lambda sim: sim.hang("n1"),
    "PARTITION n1 n4": lambda sim: sim.partition("n1", "n4"),
    "LAG n4 200ms": lambda sim: sim.lag("n4", 0.2),
    "LAG n4 hold": lambda sim: sim.stall("n4"),
    "MIGRATE 7 n2 keys": lambda sim: sim.migrate(7, "n2", "keys"),
    "CUT all": lambda sim: sim.cut("all"),
    "BLACKHOLE name:app NEW": lambda sim: sim.blackhole("name:app", new=True),
    "OBSERVE INCLUDE job:*": lambda sim: sim.include("job:*"),
    "OBSERVE EXCLUDE cache:*": lambda sim: sim.exclude("cache:*"),
    "HEAL": lambda sim: sim.heal(),
    'ON acquire KEY "a b" CLIENT all NODE n1 NTH 2 TIMES always DO drop-reply': lambda sim: sim.on(
        "acquire", key="a b", client="all", node="n1", nth=2, times="always"
    ).drop_reply(),
    "ON get DO drop-request": lambda sim: sim.on("get").drop_request(),
    "ON get DO delay-request 1s": lambda sim: sim.on("get").delay_request(1),
    "ON get DO delay-reply 1s": lambda sim: sim.on("get").delay_reply(1),
    "ON get DO delay-request hold": lambda sim: sim.on("get").hold_request(),
    "ON get DO delay-reply hold": lambda sim: sim.on("get").hold_reply(),
    "ON message DO drop": lambda sim: sim.on("message").drop(),
    "ON BEFORE get DO cut": lambda sim: sim.on("get", before=True).cut(),
    "ON get DO KILL n1": lambda sim: sim.on("get").perform("KILL", "n1"),
}


@pytest.mark.parametrize("words", ACTIONS)
def test_a_method_sends_what_its_name_says(locksim: LockSim, words: str):
    ACTIONS[words](locksim)

    (action,) = (entry for entry in locksim.history() if entry.kind == "action")
    assert action.text.endswith(words)


def test_the_clock_moves_only_when_advanced(locksim: LockSim):
    start = locksim.now()
    locksim.advance(90.5)
    assert locksim.now() - start == timedelta(seconds=90.5)


def test_a_reset_restores_the_first_roles(locksim: LockSim):
    locksim.failover("n1")
    assert locksim.nodes()[0].master == "n4"
    locksim.reset()
    assert locksim.nodes()[0].slots == [[0, 5460]]


def test_waits_end_when_the_lock_is_so_or_time_is_up(locksim: LockSim):
    with locksim.cluster().lock("k", timeout=1):
        locksim.await_held("k")
        with pytest.raises(LockSimError, match="free"):
            locksim.await_free("k", within=0.01)


def test_bad_input_is_refused_with_its_cause(locksim: LockSim):
    with pytest.raises(LockSimError, match="n9"):
        locksim.kill("n9")
    with pytest.raises(LockSimError, match="n9"):
        locksim.redis("n9")
    with pytest.raises(LockSimError, match="did not start.*ring"):
        LockSim(topology="ring")
    with pytest.raises(ValueError, match="two-holders"):
        locksim.expect("two_holders")


def test_the_server_ends_with_a_process_that_is_killed():
    program = "import locksim; sim = locksim.LockSim(); print(sim.control_url, flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program], **pipes) as parent:
        control = urlparse(parent.stdout.readline().strip())
        with socket.create_connection((control.hostname, control.port), timeout=30) as connection:
            connection.sendall(b"PING\r\n")
            assert connection.recv(7) == b"+PONG\r\n"

            parent.kill()

            assert connection.recv(1) == b""
