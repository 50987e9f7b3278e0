package locksim.redisson;

import static java.util.concurrent.TimeUnit.SECONDS;
import static locksim.harness.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import locksim.harness.Configs;
import locksim.harness.Locksim;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

class ManualClockTest {
    /** The watchdog is a real-time timer in the client, and fires three times per lease. */
    private static final long WATCHDOG_LEASE_MILLIS = 600;

    @AutoClose
    private final Locksim sim = Locksim.serve("--clock", "manual");
    private final RLock rival = sim.connect(Configs.cluster(sim)).getLock("job");

    @Test
    void aLeaseEndsOnTheMillisecond() {
        RLock lock = sim.connect(Configs.cluster(sim)).getLock("job");
        lock.lock(30, SECONDS);

        sim.act("ADVANCE 29999ms");
        assertThat(lock.remainTimeToLive()).isEqualTo(1);
        assertThat(rival.tryLock()).isFalse();

        sim.act("ADVANCE 1ms");
        assertThat(lock.isLocked()).isFalse();
        assertThat(rival.tryLock()).isTrue();
        assertThatThrownBy(lock::unlock).isInstanceOf(IllegalMonitorStateException.class);
        rival.unlock();
        sim.expect("error two-holders lease-expired", "error lost-lock lease-expired");
    }

    @Test
    void theWatchdogRenewsUntilItsClientIsGone() {
        Config config = Configs.cluster(sim).setLockWatchdogTimeout(WATCHDOG_LEASE_MILLIS);
        RedissonClient holder = sim.connect(config);
        holder.getLock("job").lock();

        for (int round = 0; round < 4; round++) {
            advanceToTheLastMillisecond();
            await("a renewal").until(() -> rival.remainTimeToLive() == WATCHDOG_LEASE_MILLIS);
        }
        holder.shutdown(0, 5, SECONDS);

        advanceToTheLastMillisecond();
        assertThat(rival.tryLock()).isFalse();
        sim.act("ADVANCE 1ms");
        assertThat(rival.tryLock()).isTrue();
        rival.unlock();
    }

    private void advanceToTheLastMillisecond() {
        sim.act("ADVANCE " + (WATCHDOG_LEASE_MILLIS - 1) + "ms");
    }
}
