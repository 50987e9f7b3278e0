package locksim.redisson;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import locksim.harness.Configs;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** When {@code WAIT} gives 0, Redisson undoes its attempt with a release. That is no finding. */
class CompensationTest extends FailoverFixture {
    private RedissonClient connect() {
        Config config = Configs.lean(sim).setSlavesSyncTimeout(20);
        config.useClusterServers().setRetryAttempts(1).setMasterConnectionPoolSize(1);
        return sim.connect(config);
    }

    @Test
    void aGrantThatWasUndoneIsNoHold() {
        RLock lock = connect().getLock(KEY);
        sim.act(STALL_REPLICA);

        assertThatThrownBy(lock::lock).hasStackTraceContaining("NoSyncedSlavesException");

        assertThat(sim.query("LOCKS")).isEmpty();
        assertThat(sim.query("STATS").get(0).get("acquisitions").asInt()).isZero();
    }

    @Test
    void undoingAFailedAttemptIsNoUnlockByAStranger() {
        RLock held = connect().getLock(KEY);
        RedissonClient rival = connect();
        held.lock(1, MINUTES);
        sim.act(STALL_REPLICA);
        // WAIT gives 0 only on a connection whose own write has not arrived.
        rival.getBucket("{" + KEY + "}:other").set("value");

        assertThatThrownBy(rival.getLock(KEY)::tryLock).hasStackTraceContaining("NoSyncedSlavesException");

        assertThat(held.isHeldByCurrentThread()).isTrue();
    }
}
