"""A simulation from its start to its verdict."""

from contextlib import ExitStack
from typing import Any, Literal, Self, get_args

from redis import Redis, RedisCluster
from redis.cluster import ClusterNode

from locksim.actions import Duration, span
from locksim.model import Finding, Kind, Node
from locksim.queries import Queries
from locksim.server import LockSimError, Server


class LockSim(Queries):
    """Starts a server on free ports. What is left out has the default of `locksim serve`."""

    def __init__(
        self,
        *,
        topology: Literal["cluster", "standalone", "sentinel", "redlock"] = "cluster",
        masters: int | None = None,
        replicas: int | None = None,
        clock: Literal["real", "manual"] = "manual",
        password: str | None = None,
        seed: int | None = None,
        node_timeout: Duration | None = None,
    ) -> None:
        flags = {
            "topology": topology,
            "masters": masters,
            "replicas": replicas,
            "clock": clock,
            "seed": seed,
            "node-timeout": None if node_timeout is None else span(node_timeout),
        }
        self._server = Server(flags, password)
        self._password = password
        self._required: set[Kind] = set()
        self._allowed: set[Kind] = set()
        self._cleanup = ExitStack()
        self._cleanup.callback(self._server.close)

    @property
    def control_url(self) -> str:
        """Where any Redis client can send `SIM` actions."""
        return self._server.control_url

    def cluster(self, **options: Any) -> RedisCluster:
        """A new redis-py client of the cluster. Options go to its constructor."""
        nodes = [ClusterNode(node.host, node.port) for node in self.nodes()]
        client = RedisCluster(startup_nodes=nodes, **{"password": self._password, **options})
        self._cleanup.callback(client.close)
        return client

    def redis(self, node: str = "n1", **options: Any) -> Redis:
        """A new redis-py client of one node. Options go to its constructor."""
        found = self._node(node)
        client = Redis(found.host, found.port, **{"password": self._password, **options})
        self._cleanup.callback(client.close)
        return client

    def _node(self, name: str) -> Node:
        for node in self.nodes():
            if node.name == name:
                return node
        raise LockSimError(f"there is no node named {name}")

    def expect(self, *kinds: Kind) -> None:
        """Declares findings that this test provokes. It fails unless each kind is found."""
        self.allow(*kinds)
        self._required.update(kinds)

    def allow(self, *kinds: Kind) -> None:
        """Declares findings that this test may provoke."""
        if unknown := set(kinds) - set(get_args(Kind)):
            raise ValueError(f"unknown kinds {sorted(unknown)}; the kinds are {get_args(Kind)}")
        self._allowed.update(kinds)

    def verify(self, *, leaks: bool = True) -> list[Finding]:
        """Runs the checks that end a test, and returns all findings.

        Raises AssertionError on an error that was not declared, or an expected finding that is
        missing. Without `leaks`, locks may still be held.
        """
        findings = self._rows(Finding, "VERIFY")
        unchecked: set[Kind] = set() if leaks else {"leaked-lock"}
        complaints = [
            f'{finding}\nIf the test means to provoke this, call expect("{finding.kind}").'
            for finding in findings
            if finding.severity == "error" and finding.kind not in self._allowed | unchecked
        ]
        missing = self._required - unchecked - {finding.kind for finding in findings}
        complaints += [f"The test expects {kind}, which was not found." for kind in sorted(missing)]
        if complaints:
            raise AssertionError("\n\n".join(complaints))
        return findings

    def close(self) -> None:
        """Ends the server and the clients made here, without verifying."""
        self._cleanup.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
