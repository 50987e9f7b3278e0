"""What the observer makes of redis-py's Lock. Each finding comes with a near miss."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest
from redis import Redis
from redis.exceptions import LockNotOwnedError
from redis.lock import Lock

from harness import KEY, PASSWORD, Locksim

OVERLAP = ["two-holders lease-expired", "lost-lock lease-expired"]


@pytest.fixture
def sim() -> Iterator[Locksim]:
    with Locksim("standalone", "--replicas", "1") as sim:
        yield sim


def lock(sim: Locksim, name: str = KEY, lease: int | None = 10) -> Lock:
    """A lock on a client, and so a connection, of its own."""
    client = Redis(*sim.addresses("master")[0], password=PASSWORD)
    return Lock(client, name, timeout=lease, blocking=False, sleep=0.01, thread_local=False)


def held(sim: Locksim, token: str, name: str = KEY, lease: int | None = 10) -> Lock:
    taken = lock(sim, name, lease)
    assert taken.acquire(token=token)
    return taken


def test_the_table_shows_the_holder_and_a_polling_waiter(sim: Locksim) -> None:
    alice = held(sim, "alice")
    sim.act("ADVANCE 4s")
    with ThreadPoolExecutor() as pool:
        bob = pool.submit(lock(sim).acquire, blocking=True, blocking_timeout=20, token="bob")
        sim.act(f"AWAIT waiting {KEY}")
        [shown] = sim.query("LOCKS")
        alice.release()
        assert bob.result()

    assert (shown["kind"], shown["ttl_ms"], shown["waiters"]) == ("setnx", 6000, ["bob"])
    assert shown["holders"] == [{"owner": "alice", "count": 1}]
    assert sim.verdict() == []


@pytest.mark.parametrize("late", ["release", "extend", "reacquire"])
def test_a_lease_shorter_than_the_work(sim: Locksim, late: str) -> None:
    alice = held(sim, "alice")
    sim.act("ADVANCE 10s")
    held(sim, "bob")
    assert sim.verdict() == []

    steps: dict[str, Callable[[], object]] = {
        "release": alice.release,
        "extend": lambda: alice.extend(10),
        "reacquire": alice.reacquire,
    }
    with pytest.raises(LockNotOwnedError):
        steps[late]()

    assert sorted(sim.verdict()) == sorted(OVERLAP)


def test_a_lease_that_is_extended_in_time(sim: Locksim) -> None:
    alice = held(sim, "alice")
    for renew in (alice.reacquire, lambda: alice.extend(10, replace_ttl=True)):
        sim.act("ADVANCE 9999ms")
        assert not lock(sim).acquire()
        renew()
    assert sim.query("STATS")[0]["renewals"] == 2
    alice.release()
    assert sim.verdict() == []


def test_leases_that_are_left_to_expire_on_purpose(sim: Locksim) -> None:
    for run in range(5):
        held(sim, f"run-{run}")
        assert not lock(sim).acquire()
        sim.act("ADVANCE 10s")
    assert sim.verdict() == []


@pytest.mark.parametrize(
    ("fault", "cause"),
    [("FAILOVER n1 FORCE", "failover"), ("RESTART n1 EMPTY", "restart")],
)
def test_a_lock_that_its_master_loses(sim: Locksim, fault: str, cause: str) -> None:
    sim.act("UNLINK n2")
    held(sim, "alice")
    sim.act(fault)
    held(sim, "bob")
    assert sim.verdict() == [f"two-holders {cause}"]


@pytest.mark.parametrize("fault", ["FAILOVER n1 FORCE", "RESTART n1"])
def test_a_lock_that_survives(sim: Locksim, fault: str) -> None:
    held(sim, "alice")
    sim.act(fault)
    assert not lock(sim).acquire()
    assert sim.verdict() == []


def test_a_late_bare_delete_releases_anothers_lock(sim: Locksim) -> None:
    alice = held(sim, "alice")
    sim.act("ADVANCE 10s")
    held(sim, "bob")
    alice.redis.delete(KEY)
    assert sim.verdict() == ["foreign-release", *OVERLAP]


def test_a_timely_bare_delete_is_a_release(sim: Locksim) -> None:
    held(sim, "alice").redis.delete(KEY)
    held(sim, "bob").release()
    assert sim.verdict() == []


def test_a_lock_without_expiry_is_a_leak_until_it_is_released(sim: Locksim) -> None:
    alice = held(sim, "alice", "job-lock", lease=None)
    assert sim.verdict() == ["leaked-lock"]
    alice.release()
    assert sim.verdict() == []


def test_a_cache_entry_is_no_leak(sim: Locksim) -> None:
    client = lock(sim).redis
    assert client.set("greeting", "hello", nx=True)
    assert client.get("greeting") == b"hello"
    assert sim.verdict() == []


def test_a_release_with_a_token_that_never_held_the_lock(sim: Locksim) -> None:
    held(sim, "alice").release()
    held(sim, "bob")
    with pytest.raises(LockNotOwnedError):
        lock(sim).do_release("mallory")
    assert sim.verdict() == ["unlock-not-held"]


def test_a_release_that_is_sent_again_after_its_connection_broke(sim: Locksim) -> None:
    alice = held(sim, "alice")
    sim.act("ON release DO cut")
    with pytest.raises(LockNotOwnedError):
        alice.release()
    assert sim.verdict() == []


def test_a_name_that_a_hash_lock_holds(sim: Locksim) -> None:
    bob = lock(sim)
    take = """if redis.call('exists', KEYS[1]) == 0 then
        redis.call('hset', KEYS[1], ARGV[1], 1); redis.call('pexpire', KEYS[1], 9000) end"""
    bob.redis.eval(take, 1, KEY, "service:1")
    assert sim.verdict() == []
    assert not bob.acquire()
    assert sim.verdict() == ["type-clash"]


def test_opposite_orders_are_no_finding_since_a_token_is_no_thread(sim: Locksim) -> None:
    for token, names in [("alice", "ab"), ("bob", "ba")]:
        for taken in [held(sim, token, name) for name in names]:
            taken.release()
    assert sim.verdict() == []


@pytest.mark.parametrize(("tells", "finding"), [(True, "deadlock"), (False, "suspected-deadlock")])
def test_a_cycle_of_locks_that_share_a_token(sim: Locksim, tells: bool, finding: str) -> None:
    both_hold = Barrier(2)

    def cross(token: str, first: str, second: str) -> bool:
        held(sim, token, first, lease=None)
        both_hold.wait()
        if tells:
            sim.act(f"TELL {token} WAITS {second} forever")
        return bool(lock(sim, second).acquire(blocking=True, blocking_timeout=20, token=token))

    with ThreadPoolExecutor() as pool:
        tries = [pool.submit(cross, "alice", "a", "b"), pool.submit(cross, "bob", "b", "a")]
        sim.act("AWAIT waiting a; AWAIT waiting b")
        kinds = [found["kind"] for found in sim.query("FINDINGS")]
        lock(sim).redis.delete("a", "b")
        assert all(attempt.result() for attempt in tries)

    assert kinds == [finding]
