package io.github.locksim.cookbook;

import static io.github.locksim.Finding.Kind.DOUBLE_ACQUIRE;
import static io.github.locksim.Finding.Kind.LEAKED_LOCK;
import static io.github.locksim.Finding.Kind.LOST_LOCK;
import static io.github.locksim.Trigger.ACQUIRE;
import static io.github.locksim.Trigger.MESSAGE;
import static io.github.locksim.Trigger.RELEASE;
import static io.github.locksim.Trigger.RENEW;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.locksim.LockSim;
import io.github.locksim.LockSimTest;
import io.github.locksim.Task;
import io.github.locksim.Topology;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Public reports in which a request, a reply or a message went missing. */
@LockSimTest
class LostTrafficIncidentsTest {
    /** redisson/redisson#3194. */
    @Test
    void lockTakenAgainAfterAnOutageIsRenewed(LockSim sim) {
        RedissonClient app = sim.redisson();
        RLock lock = app.getLock("order:42");
        lock.lock();
        sim.isolate(app);
        sim.advance(ofSeconds(40));
        assertTrue(sim.lock("order:42").isEmpty());
        sim.heal();
        sim.advance(ofSeconds(30));

        lock.lock();
        sim.advance(ofMinutes(2));

        assertTrue(lock.isHeldByCurrentThread());
        lock.unlock();
        sim.expect(LOST_LOCK);
    }

    /** redisson/redisson#3334. */
    @Test
    void lockOutlivesARenewalThatIsAnsweredBusy(LockSim sim) {
        RLock lock = sim.redisson().getLock("order:42");
        lock.lock();

        sim.on(RENEW).error("BUSY Redis is busy running a script.");
        sim.advance(ofMinutes(2));

        assertTrue(lock.isHeldByCurrentThread());
        lock.unlock();
        assertEquals(List.of(), sim.verify());
    }

    /** redisson/redisson#7272. */
    @Test
    void unlockThatOvertakesItsAcquireLeaksTheLock(LockSim sim) {
        RLock lock = sim.redisson().getLock("order:42");
        sim.on(ACQUIRE).holdRequest();
        Task<Void> worker = sim.spawn(() -> {
            try {
                lock.lock();
            } finally {
                Thread.interrupted();
                lock.unlock();
            }
        });

        worker.interrupt();
        assertThrows(IllegalMonitorStateException.class, worker::join);
        sim.heal();
        sim.advance(ofMinutes(2));

        assertTrue(lock.isLocked());
        sim.expect(LEAKED_LOCK);
    }

    /** redisson/redisson#4871. */
    @Test
    void unlockThatIsSentAgainSucceeds(LockSim sim) {
        // Without frequent pings, every attempt would take the same silent connection from the pool.
        RLock lock = sim.redisson(Production::settings).getLock("order:42");
        lock.lock();

        sim.on(RELEASE).dropReply();
        lock.unlock();

        assertFalse(lock.isLocked());
        assertEquals(List.of(), sim.verify());
    }

    /** redisson/redisson#7367. */
    @Test
    @LockSimTest(topology = Topology.STANDALONE, replicas = 1)
    void acquireThatIsSentAgainCountsTwice(LockSim sim) {
        RLock lock = sim.redisson().getLock("order:42");

        sim.on(ACQUIRE).delayReply(ofSeconds(7));
        lock.lock();

        assertEquals(2, lock.getHoldCount());
        lock.unlock();
        assertTrue(lock.isLocked());
        sim.expect(DOUBLE_ACQUIRE);
    }

    /** redisson/redisson#5116. */
    @Test
    void waiterThatMissesTheUnlockMessageTimesOutOnAFreeLock(LockSim sim) throws Exception {
        RLock theirs = sim.redisson().getLock("order:42");
        RLock mine = sim.redisson().getLock("order:42");
        theirs.lock();
        Task<Boolean> waiter = sim.spawn(() -> mine.tryLock(5, SECONDS));

        sim.on(MESSAGE).drop();
        theirs.unlock();

        assertFalse(waiter.join());
        assertFalse(mine.isLocked());
    }

    /** redisson/redisson#2099. */
    @Test
    void deadHeadOfAFairQueueHoldsUpTheRest(LockSim sim) {
        Consumer<Config> notFiveMinutes = config -> config.setFairLockWaitTimeout(2000);
        RLock holder = sim.redisson(notFiveMinutes).getFairLock("queue");
        RedissonClient doomed = sim.redisson(notFiveMinutes);
        RLock next = sim.redisson(notFiveMinutes).getFairLock("queue");
        holder.lock(2, SECONDS);
        sim.spawn(() -> doomed.getFairLock("queue").lock());
        Task<Void> waiter = sim.spawn(() -> next.lock(1, MINUTES));

        sim.crash(doomed);
        holder.unlock();

        // The dead waiter keeps its place for the lease that it was told of, plus that timeout.
        sim.advance(ofMillis(3900));
        assertFalse(waiter.isDone());
        sim.advance(ofMillis(200));
        assertTrue(waiter.isDone());
    }
}
