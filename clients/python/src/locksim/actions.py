"""A typed method for each action that changes something."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Literal

from locksim.server import Server

Duration = timedelta | float
"""A number means seconds."""


def span(duration: Duration) -> str:
    seconds = duration.total_seconds() if isinstance(duration, timedelta) else duration
    return f"{round(seconds * 1000)}ms"


def option(keyword: str, value: str | int | None) -> Iterator[str | int]:
    if value is not None:
        yield from (keyword, value)


def flag(keyword: str, is_set: bool) -> list[str]:
    return [keyword] if is_set else []


@dataclass(frozen=True)
class Rule:
    """A fault that waits for its moment. Arm it by calling one of its effects."""

    _arm: Callable[..., object]

    def error(self, text: str) -> None:
        """Answers with this error, such as `BUSY try later`, and does not run the request."""
        self._arm("error", text)

    def drop_request(self) -> None:
        self._arm("drop-request")

    def drop_reply(self) -> None:
        self._arm("drop-reply")

    def delay_request(self, delay: Duration) -> None:
        self._arm("delay-request", span(delay))

    def delay_reply(self, delay: Duration) -> None:
        self._arm("delay-reply", span(delay))

    def hold_request(self) -> None:
        """Keeps the request from running until `heal`."""
        self._arm("delay-request", "hold")

    def hold_reply(self) -> None:
        """Runs the request, and keeps its reply until `heal`."""
        self._arm("delay-reply", "hold")

    def drop(self) -> None:
        """Loses a published message."""
        self._arm("drop")

    def cut(self) -> None:
        self._arm("cut")

    def perform(self, *action: str) -> None:
        """Performs an action, given word by word."""
        self._arm(*action)


class Actions:
    """A node is `n1`, `master:<key>` or `replica:<key>`.

    A client is `name:<client name>`, `id:<client id>` or `all`.
    """

    _server: Server

    def act(self, *action: str | int) -> str:
        """Performs any action, given as one line or word by word."""
        return self._server.act(*action)

    def advance(self, duration: Duration) -> None:
        """Moves the server's clock. Timers in this process do not move with it."""
        self.act("ADVANCE", span(duration))

    def clock(self, mode: Literal["real", "manual"]) -> None:
        self.act("CLOCK", mode)

    def skew(self, node: str, offset: Duration) -> None:
        self.act("SKEW", node, span(offset))

    def failover(self, master: str, *, to: str | None = None, force: bool = False) -> None:
        """Replaces a master. Its replica catches up first, unless forced."""
        self.act("FAILOVER", master, *option("TO", to), *flag("FORCE", force))

    def kill(self, node: str) -> None:
        """Crashes a node. The others notice after the node timeout."""
        self.act("KILL", node)

    def restart(self, node: str, *, empty: bool = False) -> None:
        self.act("RESTART", node, *flag("EMPTY", empty))

    def hang(self, node: str) -> None:
        """Stops a node's process: it accepts connections and answers nothing."""
        self.act("HANG", node)

    def partition(self, *nodes: str) -> None:
        """Cuts these nodes off from the others. Clients still reach both sides."""
        self.act("PARTITION", *nodes)

    def lag(self, node: str, delay: Duration) -> None:
        """Delays replication to a replica, or from a master."""
        self.act("LAG", node, span(delay))

    def stall(self, node: str) -> None:
        """Stalls replication to a replica, or from a master, while the link stays up."""
        self.act("LAG", node, "hold")

    def unlink(self, node: str) -> None:
        """Takes down the link to a replica, or every link from a master."""
        self.act("UNLINK", node)

    def migrate(
        self, slot: int, to: str, stage: Literal["begin", "keys", "finish"] = "finish"
    ) -> None:
        self.act("MIGRATE", slot, to, stage)

    def cut(self, client: str) -> None:
        """Closes a client's connections."""
        self.act("CUT", client)

    def blackhole(self, client: str, *, new: bool = False) -> None:
        """Swallows a client's traffic; with `new`, that of its later connections too."""
        self.act("BLACKHOLE", client, *flag("NEW", new))

    def on(
        self,
        event: str,
        *,
        key: str | None = None,
        client: str | None = None,
        node: str | None = None,
        nth: int | None = None,
        times: int | Literal["always"] | None = None,
        before: bool = False,
    ) -> Rule:
        """Starts a rule for a command's name, `acquire`, `renew`, `release` or `message`."""
        words = [
            *("ON", *flag("BEFORE", before), event),
            *option("KEY", key),
            *option("CLIENT", client),
            *option("NODE", node),
            *option("NTH", nth),
            *option("TIMES", times),
        ]
        return Rule(lambda *effect: self.act(*words, "DO", *effect))

    def include(self, pattern: str) -> None:
        """Has the observer take keys that match this glob for locks."""
        self.act("OBSERVE", "INCLUDE", pattern)

    def exclude(self, pattern: str) -> None:
        """Has the observer ignore keys that match this glob."""
        self.act("OBSERVE", "EXCLUDE", pattern)

    def heal(self) -> None:
        """Undoes every fault and rule, releases what is held, and restarts dead nodes."""
        self.act("HEAL")

    def reset(self) -> None:
        """Heals, drops data, history and findings, and restores the first roles."""
        self.act("RESET")
