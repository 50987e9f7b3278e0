"""A simulated Redis deployment whose clock and faults a test controls."""

from locksim.actions import Rule
from locksim.model import Entry, Finding, Holder, Kind, LockStats, LockStatus, Node
from locksim.server import LockSimError
from locksim.sim import LockSim

__all__ = [
    "Entry",
    "Finding",
    "Holder",
    "Kind",
    "LockSim",
    "LockSimError",
    "LockStats",
    "LockStatus",
    "Node",
    "Rule",
]
