"""A typed method for each question."""

import json
from datetime import UTC, datetime, timedelta
from typing import TypeVar

from locksim.actions import Actions, Duration, span
from locksim.model import Entry, Finding, LockStats, LockStatus, Node, Row

R = TypeVar("R", bound=Row)


class Queries(Actions):
    def _rows(self, row_type: type[R], query: str) -> list[R]:
        return [row_type.read(row) for row in json.loads(self.act(query))]

    def now(self) -> datetime:
        """Virtual time."""
        return datetime.fromtimestamp(0, UTC) + timedelta(milliseconds=int(self.act("NOW")))

    def nodes(self) -> list[Node]:
        return self._rows(Node, "NODES")

    def locks(self) -> list[LockStatus]:
        """The locks that are held or waited for."""
        return self._rows(LockStatus, "LOCKS")

    def findings(self) -> list[Finding]:
        """What has been found so far, without the checks that only the end of a test allows."""
        return self._rows(Finding, "FINDINGS")

    def stats(self) -> list[LockStats]:
        return self._rows(LockStats, "STATS")

    def history(self) -> list[Entry]:
        return self._rows(Entry, "HISTORY")

    def report(self) -> str:
        """The history and the findings as a self-contained HTML page."""
        return self.act("REPORT")

    def await_held(self, name: str, *, within: Duration = 10) -> None:
        """Blocks until it is so; `within` is real time."""
        self.act("AWAIT", "held", name, "WITHIN", span(within))

    def await_free(self, name: str, *, within: Duration = 10) -> None:
        self.act("AWAIT", "free", name, "WITHIN", span(within))

    def await_waiting(self, name: str, count: int = 1, *, within: Duration = 10) -> None:
        self.act("AWAIT", "waiting", name, count, "WITHIN", span(within))
