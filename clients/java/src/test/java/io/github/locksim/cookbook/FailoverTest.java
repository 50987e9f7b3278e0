package io.github.locksim.cookbook;

import static io.github.locksim.Finding.Kind.LOST_LOCK;
import static io.github.locksim.Finding.Kind.TWO_HOLDERS;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.locksim.LockSim;
import io.github.locksim.LockSimTest;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.api.RLock;
import org.redisson.client.RedisException;
import org.redisson.client.RedisTimeoutException;
import org.redisson.command.NoSyncedSlavesException;
import org.redisson.config.Config;

@LockSimTest
class FailoverTest {
    private static final String MASTER = "master:order:42";

    @Test
    void replicatedLockSurvivesASwap(LockSim sim) {
        RLock lock = sim.redisson(Production::settings).getLock("order:42");
        lock.lock();
        String before = sim.lock("order:42").orElseThrow().node();

        sim.failover(MASTER);
        sim.advance(ofSeconds(40));

        assertNotEquals(before, sim.lock("order:42").orElseThrow().node());
        assertTrue(lock.isHeldByCurrentThread());
        lock.unlock();
    }

    @Test
    void commandsTimeOutUntilAHungMasterIsReplaced(LockSim sim) {
        RLock lock = sim.redisson(config -> config.useClusterServers().setRetryAttempts(1)).getLock("order:42");
        lock.lock(5, MINUTES);

        sim.hang(MASTER);
        assertThrows(RedisTimeoutException.class, lock::getHoldCount);
        sim.advance(ofSeconds(20));

        assertEquals(1, lock.getHoldCount());
        assertTrue(sim.history().stream().anyMatch(entry -> entry.kind().equals("promoted")));
        lock.unlock();
    }

    @Test
    void stalledReplicaMakesTheAcquireFail(LockSim sim) {
        RLock first = sim.redisson().getLock("order:42");
        RLock second = sim.redisson().getLock("order:42");
        sim.stall(MASTER);

        RedisException error = assertThrows(RedisException.class, first::lock);
        sim.forceFailover(MASTER);

        assertInstanceOf(NoSyncedSlavesException.class, error.getCause());
        assertTrue(second.tryLock());
        second.unlock();
    }

    @Test
    void stalledReplicaWithoutTheCheckGivesTwoHolders(LockSim sim) {
        sim.stall(MASTER);

        assertBothAcquire(sim, config -> config.setCheckLockSyncedSlaves(false));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void disconnectedReplicaGivesTwoHoldersWhateverTheCheck(boolean check, LockSim sim) {
        sim.unlink(MASTER);

        assertBothAcquire(sim, config -> config.setCheckLockSyncedSlaves(check));
    }

    private static void assertBothAcquire(LockSim sim, Consumer<Config> settings) {
        RLock first = sim.redisson(settings).getLock("order:42");
        RLock second = sim.redisson(settings).getLock("order:42");

        first.lock();
        sim.forceFailover(MASTER);

        assertTrue(second.tryLock());
        assertThrows(IllegalMonitorStateException.class, first::unlock);
        second.unlock();
        sim.expect(TWO_HOLDERS, LOST_LOCK);
    }
}
