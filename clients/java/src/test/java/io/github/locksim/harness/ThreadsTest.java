package io.github.locksim.harness;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.locksim.ClockMode;
import io.github.locksim.LockSim;
import io.github.locksim.LockSimTest;
import io.github.locksim.Task;
import java.time.Instant;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;

/** Threads that the harness did not start, and waits that it cannot see. */
@LockSimTest
class ThreadsTest {
    private final ScheduledExecutorService pool = Executors.newSingleThreadScheduledExecutor();

    @AfterEach
    void stopPool() {
        pool.shutdownNow();
    }

    @RepeatedTest(10)
    void holderThatHasJustBeenWokenIsNotTakenForParked(LockSim sim) throws Exception {
        RLock lock = sim.redisson().getLock("k");
        CountDownLatch release = new CountDownLatch(1);
        pool.submit(() -> {
            lock.lock();
            release.await();
            lock.unlock();
            return null;
        });
        sim.awaitHeld("k");
        assertFalse(lock.tryLock(1, MINUTES));
        Instant start = sim.now();

        release.countDown();

        assertTrue(lock.tryLock(1, MINUTES));
        assertEquals(start, sim.now());
        lock.unlock();
    }

    @Test
    void holderThatWaitsForRealTimeIsNotOvertaken(LockSim sim) throws Exception {
        RLock lock = sim.redisson().getLock("k");
        pool.submit(() -> lock.lock()).get();
        pool.schedule(lock::unlock, 300, MILLISECONDS);

        assertTrue(lock.tryLock(1, MINUTES));
        lock.unlock();
    }

    @Test
    void waiterOnAPoolHasRetriedWhenAdvanceReturns(LockSim sim) {
        RLock lock = sim.redisson().getLock("k");
        lock.lock(1, HOURS);
        Future<Boolean> waiter = pool.submit(() -> lock.tryLock(2, 1, HOURS));
        sim.awaitWaiting("k", 1);

        sim.advance(ofHours(1));

        assertTrue(waiter.isDone());
        assertFalse(lock.isHeldByCurrentThread());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void taskInjectsItsFaultsAtTheTimeThatItWakes(boolean byAdvancing, LockSim sim) throws Exception {
        Instant start = sim.now();
        Task<Instant> saboteur = sim.spawn(() -> {
            sim.work(ofMinutes(5));
            sim.kill("n1");
            sim.heal();
            return sim.now();
        });

        if (byAdvancing) {
            sim.advance(ofHours(1));
        } else {
            sim.work(ofHours(1));
        }

        assertEquals(start.plus(ofMinutes(5)), saboteur.join());
        assertEquals(start.plus(ofHours(1)), sim.now());
    }

    @Test
    void waitThatNobodyAdvancesEndsInRealTime(LockSim sim) throws Exception {
        RLock lock = sim.redisson().getLock("k");
        lock.lock(200, MILLISECONDS);

        assertFalse(pool.submit(() -> lock.tryLock(100, MILLISECONDS)).get());
        assertTrue(pool.submit(() -> lock.tryLock(60, 1, SECONDS)).get());
    }

    @Test
    @LockSimTest(autoAdvance = false)
    void withoutAutoAdvanceAWaitTakesRealTime(LockSim sim) throws Exception {
        sim.redisson().getLock("k").lock(1, HOURS);
        RLock lock = sim.redisson().getLock("k");
        long start = System.nanoTime();

        assertFalse(lock.tryLock(300, MILLISECONDS));

        assertTrue(System.nanoTime() - start >= ofMillis(300).toNanos());
    }

    @Test
    void threadThatNeverParksDoesNotStopRenewals(LockSim sim) {
        RedissonClient app = sim.redisson();
        app.getLock("k").lock();
        pool.submit(() -> {
            while (!Thread.interrupted()) {
                app.getAtomicLong("counter").incrementAndGet();
            }
        });

        sim.advance(ofSeconds(45));

        assertTrue(app.getLock("k").isHeldByCurrentThread());
        app.getLock("k").unlock();
        stopPool();
    }

    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void followsATestOntoAThreadOfItsOwn(LockSim sim) throws Exception {
        sim.redisson().getLock("k").lock(1, DAYS);
        assertFalse(sim.redisson().getLock("k").tryLock(1, HOURS));
    }

    @Test
    @LockSimTest(clock = ClockMode.REAL)
    void realClockRunsWatchdogsAndLeasesByItself(LockSim sim) {
        RedissonClient app = sim.redisson(config -> config.setLockWatchdogTimeout(300));
        app.getLock("renewed").lock();
        app.getLock("leased").lock(700, MILLISECONDS);

        sim.awaitFree("leased");

        assertTrue(app.getLock("renewed").isHeldByCurrentThread());
        app.getLock("renewed").unlock();
    }
}
