package io.github.locksim.cookbook;

import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.locksim.LockSim;
import io.github.locksim.LockSimTest;
import io.github.locksim.Task;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;

@LockSimTest
class WaitingTest {
    private RLock theirs;
    private RLock mine;

    @BeforeEach
    void connect(LockSim sim) {
        theirs = sim.redisson().getLock("order:42");
        mine = sim.redisson().getLock("order:42");
    }

    @Test
    void tryFailsAtOnceOrAfterItsWait(LockSim sim) throws Exception {
        theirs.lock();
        Instant start = sim.now();

        assertFalse(mine.tryLock());
        assertEquals(start, sim.now());
        assertFalse(mine.tryLock(3, SECONDS));
        assertEquals(start.plusSeconds(3), sim.now());
        theirs.unlock();
    }

    @Test
    void trySucceedsIfTheLockIsReleasedWithinItsWait(LockSim sim) throws Exception {
        Instant start = sim.now();
        sim.spawn(() -> {
            theirs.lock();
            sim.work(ofSeconds(2));
            theirs.unlock();
        });

        assertTrue(mine.tryLock(3, SECONDS));
        assertEquals(start.plusSeconds(2), sim.now());
        mine.unlock();
    }

    @Test
    void interruptedWaitsThrowAndLeaveNothingBehind(LockSim sim) {
        theirs.lock();
        Task<Boolean> timed = sim.spawn(() -> mine.tryLock(1, HOURS));
        Task<Void> untimed = sim.spawn(() -> mine.lockInterruptibly());

        timed.interrupt();
        untimed.interrupt();

        assertThrows(InterruptedException.class, timed::join);
        assertThrows(InterruptedException.class, untimed::join);
        theirs.unlock();
        assertEquals(List.of(), sim.locks());
    }

    @Test
    void plainLockKeepsWaitingWhenInterrupted(LockSim sim) throws Exception {
        theirs.lock();
        Task<Void> waiter = sim.spawn(() -> {
            mine.lock();
            mine.unlock();
        });

        waiter.interrupt();
        assertFalse(waiter.isDone());

        theirs.unlock();
        waiter.join();
    }

    @Test
    void fairLockIsGrantedInOrderOfArrival(LockSim sim) {
        RLock first = sim.redisson().getFairLock("queue");
        List<String> served = new CopyOnWriteArrayList<>();
        first.lock();
        for (String name : List.of("a", "b", "c")) {
            RLock lock = sim.redisson().getFairLock("queue");
            sim.spawn(() -> {
                lock.lock();
                served.add(name);
                lock.unlock();
            });
        }

        first.unlock();
        sim.settle();

        assertEquals(List.of("a", "b", "c"), served);
    }
}
