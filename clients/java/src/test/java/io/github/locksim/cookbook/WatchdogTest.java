package io.github.locksim.cookbook;

import static io.github.locksim.Finding.Kind.LOST_LOCK;
import static io.github.locksim.Finding.Kind.TWO_HOLDERS;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.locksim.LockSim;
import io.github.locksim.LockSimTest;
import io.github.locksim.Task;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;

@LockSimTest
class WatchdogTest {
    @Test
    void watchdogKeepsTheLockUntilItsOwnerDies(LockSim sim) {
        RedissonClient app = sim.redisson();
        RLock lock = app.getLock("order:42");
        lock.lock();
        sim.advance(Duration.ofMinutes(10));
        assertTrue(lock.isHeldByCurrentThread());

        sim.crash(app);
        sim.advance(Duration.ofSeconds(30));
        assertFalse(sim.redisson().getLock("order:42").isLocked());
    }

    @Test
    @LockSimTest(password = "secret")
    void leaseOfThirtySecondsIsRenewedEveryTen(LockSim sim) {
        RLock lock = sim.redisson(Production::settings).getLock("order:42");
        lock.lock();

        sim.advance(ofSeconds(9));
        assertEquals(21_000, lock.remainTimeToLive());
        sim.advance(ofSeconds(1));
        assertEquals(30_000, lock.remainTimeToLive());
        sim.advance(ofSeconds(590));
        assertEquals(60, sim.stats("order:42").renewals());
        lock.unlock();
    }

    @Test
    void waiterTakesOverWhenTheDeadHoldersLeaseEnds(LockSim sim) {
        RedissonClient holder = sim.redisson();
        RLock lock = sim.redisson().getLock("order:42");
        holder.getLock("order:42").lock();
        Task<Void> waiter = sim.spawn(() -> {
            lock.lock();
            lock.unlock();
        });

        sim.crash(holder);
        sim.advance(ofSeconds(29));
        assertFalse(waiter.isDone());
        sim.advance(ofSeconds(1));
        assertTrue(waiter.isDone());
    }

    @Test
    void longPauseCostsTheLock(LockSim sim) {
        RedissonClient app = sim.redisson();
        RLock mine = app.getLock("order:42");
        RLock theirs = sim.redisson().getLock("order:42");
        mine.lock();

        sim.pause(app);
        sim.advance(ofSeconds(31));
        assertTrue(theirs.tryLock());
        sim.resume(app);

        assertThrows(IllegalMonitorStateException.class, mine::unlock);
        theirs.unlock();
        sim.expect(TWO_HOLDERS, LOST_LOCK);
    }
}
