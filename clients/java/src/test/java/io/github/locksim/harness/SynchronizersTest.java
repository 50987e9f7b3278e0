package io.github.locksim.harness;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.locksim.LockSim;
import io.github.locksim.LockSimTest;
import io.github.locksim.Task;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.redisson.api.RCountDownLatch;
import org.redisson.api.RLock;
import org.redisson.api.RMapCache;
import org.redisson.api.RPermitExpirableSemaphore;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;

/** Whatever reads a clock or waits inside Redisson follows virtual time. */
@LockSimTest
class SynchronizersTest {
    private LockSim sim;
    private RedissonClient app;
    private RedissonClient other;
    private Instant start;

    @BeforeEach
    void connect(LockSim given) {
        sim = given;
        app = sim.redisson();
        other = sim.redisson();
        start = sim.now();
    }

    private Duration elapsed() {
        return Duration.between(start, sim.now());
    }

    @Test
    void lockWaitsOutALease() {
        other.getLock("k").lock(2, HOURS);
        app.getLock("k").lock(1, SECONDS);
        assertEquals(ofHours(2), elapsed());
    }

    @Test
    void tryOutlastsManyRenewals() throws Exception {
        other.getLock("k").lock();
        assertFalse(app.getLock("k").tryLock(5, MINUTES));
        assertEquals(ofMinutes(5), elapsed());
        other.getLock("k").unlock();
    }

    @Test
    void asynchronousTryEndsAtItsDeadline() throws Exception {
        other.getLock("k").lock(1, DAYS);
        assertFalse(app.getLock("k").tryLockAsync(1, HOURS).get());
        assertEquals(ofHours(1), elapsed());
    }

    @Test
    void fairTryEndsAtItsDeadline() throws Exception {
        other.getFairLock("k").lock(1, DAYS);
        assertFalse(app.getFairLock("k").tryLock(1, HOURS));
        assertEquals(ofHours(1), elapsed());
    }

    @Test
    void spinLockBacksOff() {
        other.getSpinLock("k").lock(20, SECONDS);
        app.getSpinLock("k").lock(1, SECONDS);
        assertEquals(20, elapsed().toSeconds());
    }

    @Test
    void multiLockGivesUpAndReleasesWhatItHad() throws Exception {
        other.getLock("b").lock(1, DAYS);
        assertFalse(app.getMultiLock(app.getLock("a"), app.getLock("b")).tryLock(1, HOURS));
        assertEquals(ofHours(1), elapsed());
        assertFalse(app.getLock("a").isLocked());
    }

    @Test
    void fencedLockWaitsForTheNextToken() {
        assertEquals(1, other.getFencedLock("k").tryLockAndGetToken(0, 1, HOURS));
        assertEquals(2, app.getFencedLock("k").lockAndGetToken());
        assertEquals(ofHours(1), elapsed());
        app.getFencedLock("k").unlock();
    }

    @Test
    void readAndWriteLocksAreRenewed() {
        RLock reader = app.getReadWriteLock("r").readLock();
        RLock writer = app.getReadWriteLock("w").writeLock();
        reader.lock();
        writer.lock();
        sim.advance(ofMinutes(3));
        assertTrue(reader.isHeldByCurrentThread() && writer.isHeldByCurrentThread());
        reader.unlock();
        writer.unlock();
    }

    @Test
    void writersUnlockWakesEveryReader() {
        other.getReadWriteLock("k").writeLock().lock();
        RLock reader = app.getReadWriteLock("k").readLock();
        Task<Void> one = sim.spawn(() -> reader.lock(1, MINUTES));
        Task<Void> two = sim.spawn(() -> reader.lock(1, MINUTES));
        other.getReadWriteLock("k").writeLock().unlock();
        assertTrue(one.isDone() && two.isDone());
    }

    @Test
    void semaphoreTryEndsAtItsDeadline() throws Exception {
        assertFalse(app.getSemaphore("s").tryAcquire(ofHours(1)));
        assertEquals(ofHours(1), elapsed());
    }

    @Test
    void permitsExpire() throws Exception {
        RPermitExpirableSemaphore permits = app.getPermitExpirableSemaphore("s");
        permits.trySetPermits(1);
        permits.acquire(1, HOURS);
        assertNull(permits.tryAcquire());
        assertNotNull(permits.acquire());
        assertEquals(ofHours(1), elapsed());
    }

    @Test
    void rateLimiterRefills() {
        RRateLimiter limiter = app.getRateLimiter("r");
        limiter.trySetRate(RateType.OVERALL, 1, ofHours(1));
        limiter.acquire();
        assertFalse(limiter.tryAcquire());
        limiter.acquire();
        assertEquals(60, elapsed().toMinutes());
    }

    @Test
    void latchTimesOutAndOpens() throws Exception {
        RCountDownLatch latch = app.getCountDownLatch("l");
        latch.trySetCount(1);
        assertFalse(latch.await(1, HOURS));
        Task<Void> waiter = sim.spawn(() -> latch.await());
        other.getCountDownLatch("l").countDown();
        assertTrue(waiter.isDone());
        assertEquals(ofHours(1), elapsed());
    }

    @Test
    void cachedEntriesExpire() {
        RMapCache<String, String> cache = app.getMapCache("c");
        cache.put("k", "v", 1, MINUTES);
        sim.advance(ofSeconds(59));
        assertEquals("v", cache.get("k"));
        sim.advance(ofSeconds(1));
        assertNull(cache.get("k"));
    }

    @Test
    void lockTakesAsLongAsItsReplicaLags() {
        sim.lag("master:k", ofMillis(250));
        app.getLock("k").lock(1, MINUTES);
        assertEquals(ofMillis(250), elapsed());
    }

    @Test
    void timersLeftByEarlierLocksDoNotMultiplyRenewals() {
        RLock lock = app.getLock("k");
        for (int i = 0; i < 20; i++) {
            lock.lock();
            lock.unlock();
        }
        lock.lock();
        sim.advance(ofMinutes(1));
        assertEquals(6, sim.stats("k").renewals());
        lock.unlock();
    }
}
