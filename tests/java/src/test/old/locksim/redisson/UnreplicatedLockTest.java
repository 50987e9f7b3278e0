package locksim.redisson;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import locksim.harness.Configs;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.api.RLock;
import org.redisson.config.Config;
import org.redisson.config.ReadMode;

/** Redisson 3.16 waits only for the replicas that it reads from, and undoes nothing if one is silent. */
class UnreplicatedLockTest extends FailoverFixture {
    @ParameterizedTest
    @ValueSource(strings = {STALL_REPLICA, UNLINK_REPLICA})
    void twoOwnersAreGrantedTheLockWhenReadingFromMasters(String fault) throws Exception {
        assertTheLockIsLost(sim.connect(Configs.impatientCluster(sim)).getLock(KEY), fault);
    }

    @ParameterizedTest
    @ValueSource(strings = {STALL_REPLICA, UNLINK_REPLICA})
    void theAcquireThrowsButLeavesItsKeyWhenReadingFromReplicas(String fault) {
        Config config = Configs.cluster(sim);
        config.useClusterServers().setReadMode(ReadMode.SLAVE);
        RLock lock = sim.connect(config).getLock(KEY);
        sim.act(fault);

        assertThatThrownBy(lock::lock).hasStackTraceContaining("Only 0 of 1 slaves were synced");

        assertThat(masterHasTheKey()).isTrue();
    }
}
