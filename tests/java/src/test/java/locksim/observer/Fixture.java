package locksim.observer;

import static locksim.harness.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.stream.Stream;
import locksim.harness.Configs;
import locksim.harness.Locksim;
import org.junit.jupiter.api.AutoClose;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;

/** A fresh cluster on a manual clock. Closing it checks that it found only what the test expects. */
abstract class Fixture {
    static final String KEY = "order:42";
    static final String TWO_HOLDERS = "error two-holders lease-expired";
    static final String LEASE_EXPIRED = "error lost-lock lease-expired";
    /** Redisson 3.16, which has no unlock latch, no compensating release and no fenced lock. */
    static final boolean IS_OLD = !Kind.FENCED.isAvailable();

    @AutoClose
    final Locksim sim = Locksim.serve("--clock", "manual");
    final RedissonClient alice = sim.connect(Configs.lean(sim));
    final RedissonClient bob = sim.connect(Configs.lean(sim));

    /** The owner that this thread is on a client. */
    static String owner(RedissonClient client) {
        return client.getId() + ":" + Thread.currentThread().getId();
    }

    /** A client whose watchdog renews on each tick of its timer. */
    RedissonClient eagerRenewer() {
        return withWatchdog(150);
    }

    private RedissonClient withWatchdog(long leaseMillis) {
        return sim.connect(Configs.lean(sim).setLockWatchdogTimeout(leaseMillis));
    }

    /** A multi lock's deadline follows the client's clock, so its lease must outlast a slow test. */
    RLock eagerlyRenewed(Kind kind) throws ReflectiveOperationException {
        boolean isMulti = kind == Kind.FASTER_MULTI;
        return kind.of(isMulti ? withWatchdog(3000) : eagerRenewer());
    }

    void awaitRenewal() {
        await("a renewal").until(() -> sim.query("STATS").path(0).path("renewals").asInt() > 0);
    }

    void awaitInHistory(String text) {
        await(text).until(() -> sim.act("HISTORY").contains(text));
    }

    /** Some kinds throw when they find their lock gone, and some do not. */
    static void unlockRegardless(RLock lock) {
        assertThat(Stream.ofNullable(catchThrowable(lock::unlock)))
            .allMatch(IllegalMonitorStateException.class::isInstance);
    }
}
