package io.github.locksim.cookbook;

import static io.github.locksim.Finding.Kind.DEADLOCK;
import static io.github.locksim.Finding.Kind.LEAKED_LOCK;
import static io.github.locksim.Finding.Kind.LOCK_ORDER;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import io.github.locksim.LockSim;
import io.github.locksim.LockSimTest;
import io.github.locksim.Task;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.redisson.api.RedissonClient;

@LockSimTest
class DeadlockTest {
    @Test
    void oppositeOrdersAtOnceDeadlock(LockSim sim) {
        sim.expect(DEADLOCK, LEAKED_LOCK);
        Task<Void> one = transfer(sim, "alice", "bob");
        Task<Void> other = transfer(sim, "bob", "alice");

        sim.advance(ofMinutes(1));

        assertFalse(one.isDone() || other.isDone());
    }

    @Test
    void oppositeOrdersInTurnCouldHave(LockSim sim) throws Exception {
        transfer(sim, "alice", "bob").join();
        transfer(sim, "bob", "alice").join();

        sim.expect(LOCK_ORDER);
    }

    @Test
    void agreedOrderIsSafe(LockSim sim) throws Exception {
        Task<Void> one = transfer(sim, "alice", "bob");
        Task<Void> other = transfer(sim, "alice", "bob");

        one.join();
        other.join();

        assertEquals(List.of(), sim.verify());
    }

    @Test
    void mergedLockIsSafe(LockSim sim) throws Exception {
        Task<Void> one = transfer(sim, "accounts", "accounts");
        Task<Void> other = transfer(sim, "accounts", "accounts");

        one.join();
        other.join();

        assertEquals(List.of(), sim.verify());
    }

    private static Task<Void> transfer(LockSim sim, String first, String second) {
        RedissonClient app = sim.redisson();
        return sim.spawn(() -> {
            app.getLock(first).lock();
            sim.work(ofSeconds(1));
            app.getLock(second).lock();
            app.getLock(second).unlock();
            app.getLock(first).unlock();
        });
    }
}
