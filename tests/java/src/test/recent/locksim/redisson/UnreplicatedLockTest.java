package locksim.redisson;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import locksim.harness.Configs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** The master is replaced before a lock reaches its replica. */
class UnreplicatedLockTest extends FailoverFixture {
    @Test
    void aStalledReplicaFailsTheAcquireByDefault() {
        RLock lock = aliceLock(true);
        RedissonClient bob = sim.connect(Configs.impatientCluster(sim));
        sim.act(STALL_REPLICA);

        assertThatThrownBy(lock::lock).hasStackTraceContaining("NoSyncedSlavesException");

        failOver(FORCED, bob);
        assertThat(bob.getLock(KEY).tryLock()).isTrue();
        bob.getLock(KEY).unlock();
    }

    @ParameterizedTest(name = "{0}, checkLockSyncedSlaves {1}")
    @CsvSource({STALL_REPLICA + ", false", UNLINK_REPLICA + ", true", UNLINK_REPLICA + ", false"})
    void twoOwnersAreGrantedTheLock(String fault, boolean checkSynced) throws Exception {
        assertTheLockIsLost(aliceLock(checkSynced), fault);
    }

    /** Already used once, so that its client has counted the replicas while they were healthy. */
    private RLock aliceLock(boolean checkSynced) {
        Config config = Configs.impatientCluster(sim).setCheckLockSyncedSlaves(checkSynced);
        RLock lock = sim.connect(config.setSlavesSyncTimeout(100)).getLock(KEY);
        lock.lock();
        lock.unlock();
        return lock;
    }
}
