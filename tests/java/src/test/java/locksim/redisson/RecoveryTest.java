package locksim.redisson;

import static java.util.concurrent.TimeUnit.MINUTES;
import static locksim.harness.Conditions.await;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.util.function.Function;
import locksim.harness.Configs;
import locksim.harness.Locksim;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.api.RLock;
import org.redisson.config.Config;

/** Each of Redisson's ways to find a master leads it to the new one, where its lock still is. */
class RecoveryTest {
    private static final String KEY = FailoverFixture.KEY;
    private static final String CRASH = "KILL master:" + KEY + "; ADVANCE 17s";

    @Test
    void cluster() {
        assertKeepsItsLock(Configs::impatientCluster, CRASH);
    }

    @ParameterizedTest
    @ValueSource(strings = {FailoverFixture.PLANNED, CRASH})
    void sentinel(String failover) {
        assertKeepsItsLock(Configs::sentinel, failover, "--topology", "sentinel");
    }

    @ParameterizedTest
    @ValueSource(strings = {FailoverFixture.PLANNED, "KILL n1; FAILOVER n1 FORCE"})
    void replicated(String failover) {
        assertKeepsItsLock(Configs::replicated, failover, "--topology", "standalone", "--replicas", "2");
    }

    private static void assertKeepsItsLock(
        Function<Locksim, Config> config, String failover, String... flags) {
        try (Locksim sim = Locksim.serve(flags)) {
            RLock held = sim.connect(config.apply(sim)).getLock(KEY);
            RLock wanted = sim.connect(config.apply(sim)).getLock(KEY);
            held.lock(5, MINUTES);

            sim.act(failover);

            // A write, since a replica would answer a read.
            await("the rival recovers").ignoreExceptions().until(() -> !wanted.tryLock());
            // Until it has counted the replicas anew, 3.16 throws even when a script has worked.
            await("the holder unlocks").until(() -> {
                catchThrowable(held::unlock);
                return sim.query("LOCKS").isEmpty();
            });
            await("the rival locks").ignoreExceptions().until(() -> wanted.tryLock(0, 5, MINUTES));
        }
    }
}
