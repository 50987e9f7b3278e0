import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.locksim.LockSim;
import io.github.locksim.LockSimTest;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;

@LockSimTest
class OrderLockTest {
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
}
