package io.github.locksim.cookbook;

import static io.github.locksim.Finding.Kind.LOST_LOCK;
import static io.github.locksim.Finding.Kind.TWO_HOLDERS;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.locksim.LockSim;
import io.github.locksim.LockSimTest;
import io.github.locksim.Task;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;
import org.redisson.client.RedisException;

/** Public reports in which a server failed, or was not the server that the client expected. */
@LockSimTest
class FailoverIncidentsTest {
    private static final String MASTER = "master:order:42";

    /** redisson/redisson#4822. */
    @Test
    void acquireThatNoReplicaConfirmedLeavesNothingBehind(LockSim sim) {
        RLock first = sim.redisson().getLock("order:42");
        RLock second = sim.redisson().getLock("order:42");
        lockAndUnlock(first);
        lockAndUnlock(second);
        sim.failover(MASTER);

        sim.stall(MASTER);
        assertThrows(RedisException.class, first::tryLock);
        sim.heal();

        lockAndUnlock(second);
        lockAndUnlock(first);
        assertEquals(List.of(), sim.verify());
    }

    /** redisson/redisson#5256. */
    @Test
    @LockSimTest(masters = 3, replicas = 2)
    void oneReplicaOfTwoIsNotEnough(LockSim sim) {
        RLock first = sim.redisson().getLock("order:42");
        RLock second = sim.redisson().getLock("order:42");
        sim.stall("replica:order:42");

        first.lock();
        sim.kill(MASTER);
        sim.forceFailover(MASTER, "replica:order:42");

        assertTrue(second.tryLock());
        assertThrows(IllegalMonitorStateException.class, first::unlock);
        second.unlock();
        sim.expect(TWO_HOLDERS, LOST_LOCK);
    }

    /** leandromoreira/redlock-rb#148, with Redisson as the client. */
    @Test
    void scriptsAreLoadedAgainAfterARestartOrAFailover(LockSim sim) {
        RLock lock = sim.redisson().getLock("order:42");
        lockAndUnlock(lock);

        sim.restart(MASTER);
        sim.advance(ofSeconds(5));
        lockAndUnlock(lock);
        sim.failover(MASTER);
        lockAndUnlock(lock);

        assertEquals(3, sim.stats("order:42").acquisitions());
    }

    /** redisson/redisson#2181. */
    @Test
    void waiterIsSubscribedAgainAfterItsMasterDies(LockSim sim) {
        RLock theirs = sim.redisson().getLock("order:42");
        RLock mine = sim.redisson().getLock("order:42");
        theirs.lock(1, HOURS);
        Task<Void> waiter = sim.spawn(() -> mine.lock(1, MINUTES));

        sim.kill(MASTER);
        sim.advance(ofMinutes(1));
        assertFalse(waiter.isDone());
        theirs.unlock();

        assertTrue(waiter.isDone());
    }

    /** redisson/redisson#5586. */
    @Test
    void providerWithoutWaitStillLocks(LockSim sim) {
        RLock lock = sim.redisson().getLock("order:42");

        sim.on("wait").always().error("ERR unknown command 'WAIT', with args beginning with: '0' '0' ");
        lockAndUnlock(lock);

        assertEquals(List.of(), sim.verify());
    }

    private static void lockAndUnlock(RLock lock) {
        assertTrue(lock.tryLock());
        lock.unlock();
    }
}
