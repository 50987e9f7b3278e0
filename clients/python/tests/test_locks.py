from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from redis.exceptions import LockNotOwnedError, NoScriptError, ResponseError

from locksim import LockSim


def test_a_lease_ends_when_the_clock_reaches_it(locksim: LockSim):
    redis = locksim.cluster()
    assert redis.lock("order:42", timeout=30).acquire(blocking=False)

    locksim.advance(29)
    assert not redis.lock("order:42", timeout=30).acquire(blocking=False)
    locksim.advance(1)
    assert redis.lock("order:42", timeout=30).acquire(blocking=False)


def test_a_lease_shorter_than_the_work_lets_a_second_owner_in(locksim: LockSim):
    first, second = (locksim.cluster().lock("order:42", timeout=10) for _ in range(2))
    first.acquire()

    locksim.advance(timedelta(seconds=15))
    with second:
        locksim.advance(1)
        with pytest.raises(LockNotOwnedError):
            first.release()

    locksim.expect("two-holders", "lost-lock")


def test_a_failover_loses_a_lock_that_was_not_replicated(locksim: LockSim):
    locksim.unlink("master:order:42")
    assert locksim.cluster().lock("order:42", timeout=30).acquire()

    locksim.failover("master:order:42", force=True)

    assert locksim.cluster().lock("order:42", timeout=30).acquire(blocking=False)
    locksim.expect("two-holders")


@pytest.mark.locksim(topology="standalone", password="secret")
def test_a_waiter_takes_over_from_a_dead_holder(locksim: LockSim):
    redis = locksim.redis()
    redis.lock("job", timeout=3600).acquire(token="dead")

    with ThreadPoolExecutor() as pool:
        waiter = pool.submit(redis.lock("job", timeout=60, sleep=0.01).acquire, token="next")
        locksim.await_waiting("job")
        locksim.advance(3600)
        assert waiter.result()

    assert [holder.owner for holder in locksim.locks()[0].holders] == ["next"]
    assert locksim.stats()[0].acquisitions == 2


@pytest.mark.locksim(topology="standalone")
def test_a_renewal_that_fails_leaves_the_old_lease(locksim: LockSim):
    with (lock := locksim.redis().lock("job", timeout=30)):
        locksim.advance(10)
        locksim.on("renew", key="job").error("BUSY try later")

        with pytest.raises(ResponseError, match="BUSY"):
            lock.reacquire()

        assert locksim.locks()[0].ttl_ms == 20_000


@pytest.mark.locksim(topology="standalone")
def test_a_restart_forgets_scripts_and_the_lock_loads_them_again(locksim: LockSim):
    """leandromoreira/redlock-rb#148, with redis-py as the client."""
    redis = locksim.redis()
    with (lock := redis.lock("job", timeout=30)):
        pass

    locksim.restart("n1")

    with pytest.raises(NoScriptError):
        redis.evalsha(lock.lua_release.sha, 1, "job", "token")
    with lock:
        assert lock.owned()
    assert not lock.locked()
