package locksim.observer;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import locksim.harness.Configs;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** {@code double-acquire}, and the resends and undos that are no fault. */
class ResendTest extends Fixture {
    /** Gives up on a reply, and sends its request again, within a second. */
    private RedissonClient hasty() {
        Config config = Configs.lean(sim);
        config.useClusterServers().setTimeout(300).setPingConnectionInterval(0);
        return sim.connect(config);
    }

    @ParameterizedTest
    @CsvSource({"AFTER, 2", "BEFORE, 1"})
    void anAcquireThatIsSentAgainAfterItsConnectionBroke(String timing, int count) {
        RLock lock = hasty().getLock(KEY);
        sim.act("ON " + timing + " acquire DO cut");

        lock.lock(30, SECONDS);

        assertThat(lock.getHoldCount()).isEqualTo(count);
        if (count == 2) {
            sim.expect("error double-acquire");
        }
    }

    @Test
    void anUnlockThatIsSentAgainAfterItsConnectionBroke() {
        RLock lock = hasty().getLock(KEY);
        lock.lock(30, SECONDS);
        sim.act("ON release DO cut");

        // Without a latch to remember the first result, the second try finds no lock.
        assertThat(catchThrowable(lock::unlock) != null).isEqualTo(IS_OLD);

        assertThat(sim.query("LOCKS")).isEmpty();
    }
}
