package io.github.locksim.cookbook;

import static io.github.locksim.Finding.Kind.LOST_LOCK;
import static io.github.locksim.Finding.Kind.TWO_HOLDERS;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.locksim.LockSim;
import io.github.locksim.LockSimTest;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;

@LockSimTest
class LeaseTest {
    @Test
    void leaseShorterThanTheWorkLetsASecondOwnerIn(LockSim sim) {
        RLock first = sim.redisson().getLock("order:42");
        RLock second = sim.redisson().getLock("order:42");

        first.lock(10, SECONDS);
        sim.advance(ofSeconds(15));
        assertTrue(second.tryLock());
        sim.advance(ofSeconds(5));

        assertThrows(IllegalMonitorStateException.class, first::unlock);
        second.unlock();
        sim.expect(TWO_HOLDERS, LOST_LOCK);
    }

    @Test
    void jobThatNeverUnlocksRunsOncePerLease(LockSim sim) throws Exception {
        List<RedissonClient> instances = List.of(sim.redisson(), sim.redisson(), sim.redisson());
        int runs = 0;

        for (int tick = 0; tick < 12; tick++) {
            // The same thread may re-enter its own lock, so the instances take turns.
            if (instances.get(tick % 3).getLock("job").tryLock(0, 10, SECONDS)) {
                runs++;
            }
            sim.advance(ofSeconds(5));
        }

        assertEquals(6, runs);
        assertEquals(List.of(), sim.verify());
    }
}
