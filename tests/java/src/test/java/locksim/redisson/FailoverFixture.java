package locksim.redisson;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import locksim.harness.Conditions;
import locksim.harness.Configs;
import locksim.harness.Locksim;
import locksim.harness.Node;
import org.junit.jupiter.api.AutoClose;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;

/** A fresh cluster for each test, in which one key's master is replaced. */
abstract class FailoverFixture {
    static final String KEY = "order:42";
    static final String PLANNED = "FAILOVER master:" + KEY;
    static final String FORCED = PLANNED + " FORCE";
    static final String STALL_REPLICA = "LAG replica:" + KEY + " hold";
    static final String UNLINK_REPLICA = "UNLINK replica:" + KEY;

    @AutoClose
    final Locksim sim = Locksim.serve();

    /** Returns the promoted replica once these clients have noticed it. */
    Node failOver(String action, RedissonClient... clients) {
        Node demoted = sim.masterOf(KEY);
        sim.act(action);
        Node promoted = sim.masterOf(KEY);
        assertThat(promoted.name()).isNotEqualTo(demoted.name());
        Conditions.awaitKnownAsMaster(promoted, clients);
        return promoted;
    }

    /** Takes {@code lock} under {@code fault}, forces a failover, and has a second owner take it too. */
    void assertTheLockIsLost(RLock lock, String fault) throws Exception {
        RedissonClient rival = sim.connect(Configs.impatientCluster(sim));
        sim.act(fault);
        lock.lock(1, MINUTES);
        assertThat(masterHasTheKey()).isTrue();

        failOver(FORCED, rival);

        assertThat(masterHasTheKey()).isFalse();
        assertThat(rival.getLock(KEY).tryLock(0, 1, MINUTES)).isTrue();
        sim.expect("error two-holders failover");
    }

    boolean masterHasTheKey() {
        return sim.masterOf(KEY).number("EXISTS " + KEY) == 1;
    }
}
