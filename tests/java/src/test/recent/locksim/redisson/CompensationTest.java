package locksim.redisson;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import locksim.harness.Configs;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;
import org.redisson.config.Config;

/** When {@code WAIT} gives 0, Redisson undoes its attempt with a release. That is no finding. */
class CompensationTest extends FailoverFixture {
    private RLock lock() {
        Config config = Configs.lean(sim).setSlavesSyncTimeout(20);
        config.useClusterServers().setRetryAttempts(1);
        return sim.connect(config).getLock(KEY);
    }

    @Test
    void aGrantThatWasUndoneIsNoHold() {
        RLock lock = lock();
        sim.act(STALL_REPLICA);

        assertThatThrownBy(lock::lock).hasStackTraceContaining("NoSyncedSlavesException");

        assertThat(sim.query("LOCKS")).isEmpty();
        assertThat(sim.query("STATS").get(0).get("acquisitions").asInt()).isZero();
    }

    @Test
    void undoingAFailedAttemptIsNoUnlockByAStranger() {
        RLock held = lock();
        RLock wanted = lock();
        held.lock(1, MINUTES);
        sim.act(STALL_REPLICA);
        // WAIT gives 0 only once the replica is behind.
        sim.masterOf(KEY).call("SET {" + KEY + "}:other value");

        assertThatThrownBy(wanted::tryLock).hasStackTraceContaining("NoSyncedSlavesException");

        assertThat(held.isHeldByCurrentThread()).isTrue();
    }
}
