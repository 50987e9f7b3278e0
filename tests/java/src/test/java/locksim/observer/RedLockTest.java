package locksim.observer;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import locksim.harness.Configs;
import locksim.harness.Locksim;
import locksim.harness.Worker;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.redisson.RedissonRedLock;
import org.redisson.api.RLock;

/** Redisson's RedLock has a client for each master, so its owner is known by thread alone. */
class RedLockTest {
    @AutoClose
    private final Locksim sim = Locksim.serve("--topology", "redlock", "--masters", "3", "--clock", "manual");
    private final RLock[] members = sim.nodes().stream()
        .map(node -> sim.connect(Configs.singleServer(node)).getLock(Fixture.KEY)).toArray(RLock[]::new);

    private boolean rivalAcquires() throws Exception {
        return Worker.start(() -> new RedissonRedLock(members).tryLock(-1, 1, MINUTES)).result();
    }

    @Test
    void aMinorityIsNoHolder() throws Exception {
        RLock lock = new RedissonRedLock(members);
        assertThat(lock.tryLock(-1, 1, MINUTES)).isTrue();
        sim.act("RESTART n1 EMPTY");

        assertThat(rivalAcquires()).isFalse();

        JsonNode shown = sim.query("LOCKS").get(0);
        assertThat(shown.get("kind").asText()).isEqualTo("redlock");
        assertThat(shown.get("holders")).hasSize(1);
        Fixture.unlockRegardless(lock);
        sim.act("AWAIT free " + Fixture.KEY);
    }

    @Test
    void aMajorityThatRestartsEmptyLetsARivalIn() throws Exception {
        assertThat(new RedissonRedLock(members).tryLock(-1, 1, MINUTES)).isTrue();
        sim.act("RESTART n1 EMPTY; RESTART n2 EMPTY");

        assertThat(rivalAcquires()).isTrue();

        sim.expect("error two-holders restart");
    }
}
