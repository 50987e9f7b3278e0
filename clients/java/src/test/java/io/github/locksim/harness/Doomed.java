package io.github.locksim.harness;

import static io.github.locksim.Finding.Kind.TWO_HOLDERS;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.locksim.LockSim;
import io.github.locksim.LockSimTest;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;

/** Tests that must fail. {@link VerificationTest} runs them and reads their messages. */
@LockSimTest
class Doomed {
    @Test
    void losesALock(LockSim sim) {
        RLock lock = sim.redisson().getLock("order:42");
        lock.lock(1, SECONDS);
        sim.advance(ofSeconds(2));
        assertThrows(IllegalMonitorStateException.class, lock::unlock);
    }

    @Test
    void leaksALock(LockSim sim) {
        sim.redisson().getLock("order:42").lock();
    }

    @Test
    void expectsTooMuch(LockSim sim) {
        sim.expect(TWO_HOLDERS);
    }

    @Test
    void ignoresAFailedTask(LockSim sim) {
        sim.spawn(() -> Integer.parseInt("forty-two"));
    }

    @Test
    void failsAnAssertionAfterAFinding(LockSim sim) {
        losesALock(sim);
        assertTrue(sim.redisson().getLock("order:42").isLocked());
    }

    @Test
    void deadlocksItsOwnThread(LockSim sim) {
        RedissonClient app = sim.redisson();
        app.getLock("a").lock();
        sim.spawn(() -> {
            app.getLock("b").lock();
            app.getLock("a").lock();
        });
        app.getLock("b").lock();
    }

    @Test
    void joinsDeadlockedThreads(LockSim sim) throws Exception {
        RedissonClient app = sim.redisson();
        CyclicBarrier bothHold = new CyclicBarrier(2);
        for (List<String> order : List.of(List.of("a", "b"), List.of("b", "a"))) {
            new Thread(new FutureTask<>(() -> {
                app.getLock(order.get(0)).lock();
                bothHold.await();
                app.getLock(order.get(1)).lock();
                return null;
            }), "worker-" + order.get(0)).start();
        }
        new CountDownLatch(1).await();
    }

    @Test
    void waitsForALockThatIsNeverReleased(LockSim sim) {
        sim.redisson(config -> config.setLockWatchdogTimeout(300_000)).getLock("order:42").lock();
        sim.redisson().getLock("order:42").lock();
    }
}
