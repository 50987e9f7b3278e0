"""The server's answers. Times are virtual, and `at_ms` counts from the Unix epoch."""

from dataclasses import dataclass, fields
from typing import Any, Literal, Self

Kind = Literal[
    "two-holders",
    "lost-lock",
    "deadlock",
    "leaked-lock",
    "double-acquire",
    "foreign-release",
    "type-clash",
    "internal-error",
    "suspected-deadlock",
    "lock-order",
    "unlock-not-held",
    "unfired-rule",
    "observer-limit",
]


@dataclass(frozen=True)
class Row:
    @classmethod
    def read(cls, row: dict[str, Any]) -> Self:
        return cls(**{field.name: row[field.name] for field in fields(cls)})


@dataclass(frozen=True)
class Node(Row):
    name: str
    addr: str
    role: Literal["master", "replica", "sentinel"]
    master: str | None
    slots: list[list[int]]
    state: Literal["running", "hung", "dead"]
    linked: bool | None
    keys: int

    @property
    def host(self) -> str:
        return self.addr.rpartition(":")[0]

    @property
    def port(self) -> int:
        return int(self.addr.rpartition(":")[2])


@dataclass(frozen=True)
class Holder(Row):
    owner: str
    count: int


@dataclass(frozen=True)
class LockStatus(Row):
    """A lock that is held or waited for. `ttl_ms` is None if it is free or has no expiry."""

    name: str
    kind: str
    node: str | None
    holders: list[Holder]
    waiters: list[str]
    ttl_ms: int | None

    @classmethod
    def read(cls, row: dict[str, Any]) -> Self:
        return super().read(row | {"holders": [Holder.read(holder) for holder in row["holders"]]})


@dataclass(frozen=True)
class LockStats(Row):
    name: str
    kind: str
    acquisitions: int
    failed_attempts: int
    renewals: int
    wait_total_ms: int
    wait_max_ms: int
    hold_total_ms: int
    hold_max_ms: int


@dataclass(frozen=True)
class Finding(Row):
    kind: Kind
    severity: Literal["error", "warning"]
    cause: str | None
    locks: list[str]
    owners: list[str]
    at_ms: int
    message: str
    events: list[int]

    def __str__(self) -> str:
        return f"{self.severity} [{self.kind}]: {self.message}"


@dataclass(frozen=True)
class Entry(Row):
    """One event of the history."""

    seq: int
    at_ms: int
    kind: str
    node: str | None
    text: str
