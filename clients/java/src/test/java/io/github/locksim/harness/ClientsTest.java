package io.github.locksim.harness;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.DAYS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.locksim.LockSim;
import io.github.locksim.LockSimException;
import io.github.locksim.LockSimTest;
import io.github.locksim.Task;
import io.github.locksim.Topology;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.redisson.Redisson;
import org.redisson.RedissonRedLock;
import org.redisson.RedissonShutdownException;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

@LockSimTest
class ClientsTest {
    private static RedissonClient ownClient(LockSim sim) {
        Config config = new Config().setNettyThreads(2);
        config.useClusterServers().setNodeAddresses(sim.urls());
        return Redisson.create(config);
    }

    @Test
    void attachingTakesOverAWatchdogThatAlreadyRuns(LockSim sim) {
        RedissonClient own = ownClient(sim);
        own.getLock("k").lock();

        sim.attach(own);
        sim.advance(ofMinutes(2));

        assertTrue(own.getLock("k").isHeldByCurrentThread());
        own.getLock("k").unlock();
    }

    @Test
    void clientThatIsNotAttachedKeepsRealTime(LockSim sim) throws Exception {
        sim.redisson().getLock("taken").lock(1, DAYS);
        RedissonClient own = ownClient(sim);
        Instant start = sim.now();

        assertFalse(own.getLock("taken").tryLock(200, MILLISECONDS));
        assertEquals(start, sim.now());
        own.getLock("k").lock();
        sim.advance(ofSeconds(30));
        assertFalse(own.getLock("k").isLocked());
        own.shutdown();
    }

    @Test
    void refusesAClientOfAnotherServer(LockSim sim) {
        try (LockSim another = LockSim.start()) {
            RedissonClient own = ownClient(another);
            assertRefused("not one of this simulation's nodes", () -> sim.attach(own));
            another.attach(own);
            assertRefused("attached to another simulation", () -> sim.attach(own));
            assertRefused("not attached", () -> sim.crash(own));
            assertRefused("clientName", () -> another.cut(own));
        }
    }

    @Test
    void crashMakesWaitersThrowAndReleasesNothing(LockSim sim) {
        RedissonClient app = sim.redisson();
        RLock lock = app.getLock("k");
        lock.lock();
        Task<Void> waiter = sim.spawn(() -> lock.lock());

        sim.crash(app);

        assertThrows(RedissonShutdownException.class, waiter::join);
        assertThrows(RedissonShutdownException.class, lock::unlock);
        assertEquals(30_000, sim.lock("k").orElseThrow().ttlMs());
    }

    @Test
    void shutdownEndsTheWatchdogSoNothingLeaks(LockSim sim) {
        RedissonClient app = sim.redisson();
        app.getLock("k").lock();

        app.shutdown();

        assertEquals(List.of(), sim.verify());
        sim.advance(ofSeconds(30));
        assertEquals(List.of(), sim.locks());
    }

    @Test
    void shortPauseIsSurvived(LockSim sim) {
        RedissonClient app = sim.redisson();
        app.getLock("k").lock();

        sim.pause(app, ofSeconds(25));

        assertEquals(30_000, app.getLock("k").remainTimeToLive());
        app.getLock("k").unlock();
    }

    @Test
    void pausedWaiterHearsOfAnUnlockOnlyWhenResumed(LockSim sim) {
        RLock theirs = sim.redisson().getLock("k");
        RedissonClient app = sim.redisson();
        theirs.lock();
        Task<Void> waiter = sim.spawn(() -> app.getLock("k").lock(1, SECONDS));

        sim.pause(app);
        theirs.unlock();
        sim.advance(ofMinutes(1));
        assertFalse(waiter.isDone());
        assertRefused("paused client", () -> app.getBucket("b").get());
        sim.resume(app);

        assertTrue(waiter.isDone());
    }

    @Test
    @LockSimTest(topology = Topology.STANDALONE, password = "secret")
    void standalone(LockSim sim) {
        assertRenewedThrough(sim, () -> sim.cut("all"));
    }

    @Test
    @LockSimTest(topology = Topology.STANDALONE, replicas = 1)
    void standaloneWithAReplica(LockSim sim) {
        assertRenewedThrough(sim, () -> sim.failover("n1"));
    }

    @Test
    @LockSimTest(topology = Topology.SENTINEL, password = "secret", nodeTimeoutMillis = 3000)
    void sentinel(LockSim sim) {
        assertRenewedThrough(sim, () -> sim.kill("n1"));
    }

    @Test
    @LockSimTest(topology = Topology.REDLOCK, masters = 3)
    void redlock(LockSim sim) {
        assertRefused("sim.redisson(\"n1\")", sim::redisson);
        RLock lock = new RedissonRedLock(
            sim.redisson("n1").getLock("k"), sim.redisson("n2").getLock("k"), sim.redisson("n3").getLock("k"));
        lock.lock();
        sim.advance(ofMinutes(1));
        assertEquals(1, sim.lock("k").orElseThrow().holders().size());
        lock.unlock();
    }

    private static void assertRenewedThrough(LockSim sim, Runnable fault) {
        RLock lock = sim.redisson().getLock("k");
        lock.lock();
        fault.run();
        sim.advance(ofMinutes(1));
        assertTrue(lock.isHeldByCurrentThread());
        lock.unlock();
    }

    static void assertRefused(String reason, Runnable call) {
        String message = assertThrows(LockSimException.class, call::run).getMessage();
        assertTrue(message.contains(reason), message);
    }
}
