package locksim.parity;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static locksim.harness.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import locksim.harness.Conditions;
import locksim.harness.Configs;
import locksim.harness.Locksim;
import locksim.harness.Node;
import locksim.harness.Worker;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Real Redisson and the scenario runner's imitation of it give the same lock events. */
class ParityTest {
    private static final String KEY = "job";
    private static final String STALL = "LAG replica:job hold";
    private static final String UNLINK = "UNLINK replica:job";
    private static final String REPLACE = "FAILOVER master:job FORCE";
    private static final String KILL = "KILL master:job";

    /** On a manual clock, a slow machine cannot end a lease. */
    @AutoClose
    private final Locksim sim = Locksim.serve("--clock", "manual");
    private final Map<RedissonClient, String> actors = new HashMap<>();
    @TempDir
    private Path folder;

    @Test
    void aWatchdogKeepsALockPastItsLease() throws Exception {
        RLock alice = lockOf("alice", Configs.lean(sim).setLockWatchdogTimeout(3000));
        RLock bob = lockOf("bob", Configs.lean(sim));

        alice.lock();
        workUntilRenewal(1);
        workUntilRenewal(2);
        workUntilRenewal(3);
        assertThat(bob.tryLock()).isFalse();
        workUntilRenewal(4);
        alice.unlock();

        assertSameEventsAs("""
            [actors.alice]
            lock-watchdog-timeout = "3s"
            steps = ["lock job", "work 4500ms", "unlock job"]
            [actors.bob]
            start = "3500ms"
            steps = ["try-lock job", "unlock job"]
            """);
    }

    @Test
    void aLeaseShorterThanTheWorkLetsAWaiterIn() throws Exception {
        RLock alice = lockOf("alice", Configs.lean(sim));
        RLock bob = lockOf("bob", Configs.lean(sim));
        CountDownLatch aliceIsDone = new CountDownLatch(1);

        alice.lock(30, SECONDS);
        Worker<Boolean> waiter = Worker.blockedOn(bob, () -> aliceIsDone.await(15, SECONDS));
        sim.act("ADVANCE 31s;AWAIT held job WITHIN 5s");
        assertThatThrownBy(alice::unlock).isInstanceOf(IllegalMonitorStateException.class);
        aliceIsDone.countDown();
        assertThat(waiter.result()).isTrue();

        sim.expect("error two-holders lease-expired", "error lost-lock lease-expired");
        assertSameEventsAs("""
            expect.findings = ["two-holders", "lost-lock"]
            [actors.alice]
            steps = ["lock job lease 30s", "work 31s", "unlock job"]
            [actors.bob]
            start = "1s"
            steps = ["lock job", "work 2s", "unlock job"]
            """);
    }

    @ParameterizedTest
    @ValueSource(strings = {REPLACE, KILL})
    void aStalledReplicaFailsTheAcquire(String failover) throws Exception {
        RLock alice = usedLock(true);

        sim.act(STALL);
        assertThatThrownBy(() -> alice.lock(5, MINUTES)).hasStackTraceContaining("NoSyncedSlavesException");
        bobLocksAfter(failover);

        assertSameEventsAs(failoverScenario(STALL, true, failover));
    }

    @ParameterizedTest(name = "{0}, checkLockSyncedSlaves {1}, {2}")
    @CsvSource({
        STALL + ", false, " + REPLACE, UNLINK + ", true, " + REPLACE, UNLINK + ", false, " + REPLACE,
        STALL + ", false, " + KILL, UNLINK + ", true, " + KILL, UNLINK + ", false, " + KILL,
    })
    void anUnreplicatedLockIsLost(String fault, boolean checkSynced, String failover) throws Exception {
        RLock alice = usedLock(checkSynced);

        sim.act(fault);
        alice.lock(5, MINUTES);
        bobLocksAfter(failover);
        assertThatThrownBy(alice::unlock).isInstanceOf(IllegalMonitorStateException.class);

        sim.expect("error two-holders failover", "error lost-lock failover");
        assertSameEventsAs("expect.findings = ['two-holders', 'lost-lock']\n"
            + failoverScenario(fault, checkSynced, failover));
    }

    private static String failoverScenario(String fault, boolean checkSynced, String failover) {
        return """
            faults = [{ at = "1s", do = "%s" }, { at = "5s", do = "%s" }]
            [actors.alice]
            check-lock-synced-slaves = %s
            slaves-sync-timeout = "50ms"
            retry-attempts = 3
            retry-interval = "200ms"
            scan-interval = "200ms"
            steps = ["lock job", "unlock job", "work 2s", "lock job lease 5m", "work 60s", "unlock job"]
            [actors.bob]
            start = "40s"
            steps = ["lock job", "unlock job"]
            """.formatted(fault, failover, checkSynced);
    }

    /** Used once, so that its client has counted the replicas while they were healthy. */
    private RLock usedLock(boolean checkSynced) {
        Config config = Configs.lean(sim).setCheckLockSyncedSlaves(checkSynced).setSlavesSyncTimeout(50);
        RLock lock = lockOf("alice", config);
        lock.lock();
        lock.unlock();
        return lock;
    }

    private void bobLocksAfter(String failover) {
        RLock bob = lockOf("bob", Configs.lean(sim));
        List<String> replicas = sim.addresses("replica");
        sim.act(failover + ";ADVANCE 35s");
        Node promoted = sim.nodes().stream()
            .filter(node -> node.role().equals("master") && replicas.contains(node.addr()))
            .findFirst().orElseThrow();
        Conditions.awaitKnownAsMaster(promoted, actors.keySet().toArray(RedissonClient[]::new));
        bob.lock();
        bob.unlock();
    }

    private void workUntilRenewal(int count) {
        sim.act("ADVANCE 1s");
        await("renewal " + count).until(() -> sim.query("STATS").path(0).path("renewals").asInt() >= count);
    }

    private RLock lockOf(String actor, Config config) {
        RedissonClient client = sim.connect(config);
        actors.put(client, actor);
        return client.getLock(KEY);
    }

    private void assertSameEventsAs(String scenario) throws Exception {
        var real = LockEvents.served(sim, actors);
        assertThat(LockEvents.simulated(scenario, folder)).isNotEmpty().isEqualTo(real);
    }
}
