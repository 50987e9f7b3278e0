package io.github.locksim.harness;

import static io.github.locksim.Trigger.ACQUIRE;
import static io.github.locksim.Trigger.RENEW;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.locksim.HistoryEntry;
import io.github.locksim.LockSim;
import io.github.locksim.LockSimTest;
import io.github.locksim.Node;
import io.github.locksim.Stage;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;

/** Each typed method must say to the server what its name says. */
@LockSimTest
class ActionsTest {
    private static void assertSends(String expected, LockSim sim, Runnable action) {
        action.run();
        List<String> actions =
            sim.history().stream().filter(entry -> entry.kind().equals("action")).map(HistoryEntry::text).toList();
        String last = actions.get(actions.size() - 1);
        assertTrue(last.endsWith(expected), last);
        sim.reset();
    }

    @Test
    void nodeFaults(LockSim sim) {
        assertSends("SKEW n1 -5s", sim, () -> sim.skew("n1", ofSeconds(-5)));
        assertSends("FAILOVER n1 TO n4", sim, () -> sim.failover("n1", "n4"));
        assertSends("FAILOVER n1 FORCE", sim, () -> sim.forceFailover("n1"));
        assertSends("RESTART n1 EMPTY", sim, () -> sim.restartEmpty("n1"));
        assertSends("PARTITION n1 n4", sim, () -> sim.partition("n1", "n4"));
        assertSends("MIGRATE 7 n2 keys", sim, () -> sim.migrate(7, "n2", Stage.KEYS));
        assertSends("MIGRATE 7 n2 finish", sim, () -> sim.migrate(7, "n2"));
        assertSends("BLACKHOLE name:app NEW", sim, () -> sim.isolate("name:app"));
        assertSends("OBSERVE INCLUDE job:*", sim, () -> sim.include("job:*"));
        assertSends("OBSERVE EXCLUDE cache:*", sim, () -> sim.exclude("cache:*"));
        assertSends("KILL n3", sim, () -> sim.act("kill n3"));
    }

    @Test
    void rules(LockSim sim) {
        RedissonClient app = sim.redisson();
        assertSends("ON acquire KEY \"a b*\" CLIENT name:client-1 NODE n1 NTH 2 TIMES 3 DO drop-request", sim,
            () -> sim.on(ACQUIRE).key("a b*").client(app).node("n1").nth(2).times(3).dropRequest());
        assertSends("ON get DO delay-request 1s", sim, () -> sim.on("get").delayRequest(ofSeconds(1)));
        assertSends("ON get DO delay-reply hold", sim, () -> sim.on("get").holdReply());
        assertSends("ON BEFORE renew DO cut", sim, () -> sim.on(RENEW).before().cut());
    }

    @Test
    void clientsFollowAClockThatARuleMoves(LockSim sim) {
        RedissonClient app = sim.redisson();
        app.getMapCache("c").put("k", "v", 2, SECONDS);

        sim.on("incr").perform("ADVANCE", "2s");
        app.getAtomicLong("n").incrementAndGet();
        sim.settle();

        assertNull(app.getMapCache("c").get("k"));
    }

    @Test
    void clientsLearnOfAFailoverWithoutTimePassing(LockSim sim) {
        RLock lock = sim.redisson().getLock("k");
        Instant start = sim.now();

        sim.failover("master:k");

        assertTrue(lock.tryLock());
        assertEquals(start, sim.now());
        lock.unlock();
    }

    @Test
    void nodesTellTheirState(LockSim sim) {
        sim.kill("n4");

        Node replica = sim.nodes().get(3);
        assertEquals(List.of(List.of(0, 5460)), sim.nodes().get(0).slots());
        assertEquals(List.of("n4", Node.Role.REPLICA, "n1", Node.State.DEAD),
            List.of(replica.name(), replica.role(), replica.master(), replica.state()));
    }

    @Test
    void badInputIsRefusedWithItsCause(LockSim sim) {
        ClientsTest.assertRefused("n9", () -> sim.kill("n9"));
        ClientsTest.assertRefused("n9", () -> sim.redisson("n9"));
        ClientsTest.assertRefused("did not start", () -> LockSim.builder().masters(100_000).start());
        ClientsTest.assertRefused("Call advance", () -> sim.act("advance 1s"));
        assertThrows(IllegalArgumentException.class, () -> sim.advance(ofSeconds(-1)));
    }
}
