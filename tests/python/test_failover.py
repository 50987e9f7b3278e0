"""redis-py keeps a lock across a failover."""

import pytest
from redis import Redis, RedisCluster, Sentinel
from redis.lock import Lock

from harness import CRASH, KEY, PASSWORD, PLANNED, Locksim

pytestmark = [
    pytest.mark.parametrize("failover", [PLANNED, CRASH]),
    pytest.mark.parametrize("protocol", [2, 3]),
]


def assert_keeps_its_lock(sim: Locksim, client: Redis | RedisCluster, failover: str) -> None:
    held, wanted = (Lock(client, KEY, timeout=60, blocking=False) for _ in range(2))
    assert held.acquire()
    held.extend(1)

    sim.act(failover)

    assert not wanted.acquire()
    held.release()
    assert wanted.acquire()
    assert sim.verdict() == []


def test_cluster(failover: str, protocol: int) -> None:
    with Locksim("cluster") as sim:
        seed = sim.addresses("master")[0]
        with RedisCluster(*seed, password=PASSWORD, protocol=protocol) as client:
            assert_keeps_its_lock(sim, client, failover)


def test_sentinel(failover: str, protocol: int) -> None:
    with Locksim("sentinel") as sim:
        settings = {"password": PASSWORD, "protocol": protocol}
        sentinel = Sentinel(sim.addresses("sentinel"), sentinel_kwargs=settings)
        with sentinel.master_for("mymaster", password=PASSWORD, protocol=protocol) as client:
            assert_keeps_its_lock(sim, client, failover)
