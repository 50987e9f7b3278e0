package io.github.locksim.cookbook;

import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.github.locksim.LockSim;
import io.github.locksim.LockSimTest;
import io.github.locksim.LockStats;
import java.util.List;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;
import org.redisson.api.RMap;
import org.redisson.api.RedissonClient;

@LockSimTest
class ContentionTest {
    @Test
    void oneLockForEverythingMakesWorkersQueue(LockSim sim) {
        RedissonClient app = sim.redisson();

        updateThreeOrders(sim, order -> app.getLock("orders"));

        assertEquals(1000 + 2000, totalWait(sim));
    }

    @Test
    void oneLockPerKeyDoesNot(LockSim sim) {
        RMap<String, String> orders = sim.redisson().getMap("orders");

        updateThreeOrders(sim, orders::getLock);

        assertEquals(3, sim.stats().size());
        assertEquals(0, totalWait(sim));
    }

    private static void updateThreeOrders(LockSim sim, Function<String, RLock> lockFor) {
        for (String order : List.of("41", "42", "43")) {
            RLock lock = lockFor.apply(order);
            sim.spawn(() -> {
                lock.lock();
                sim.work(ofSeconds(1));
                lock.unlock();
            });
        }
        sim.advance(ofSeconds(3));
    }

    private static long totalWait(LockSim sim) {
        return sim.stats().stream().mapToLong(LockStats::waitTotalMs).sum();
    }
}
