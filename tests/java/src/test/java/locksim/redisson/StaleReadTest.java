package locksim.redisson;

import static locksim.harness.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import locksim.harness.Configs;
import locksim.harness.Locksim;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.redisson.api.RBucket;
import org.redisson.config.Config;
import org.redisson.config.ReadMode;

class StaleReadTest {
    @AutoClose
    private final Locksim sim = Locksim.serve();

    @Test
    void aLaggingReplicaServesTheOldValueUntilItCatchesUp() {
        RBucket<String> onMaster = price(ReadMode.MASTER);
        RBucket<String> onReplica = price(ReadMode.SLAVE);
        onMaster.set("old");

        sim.act("LAG replica:price hold");
        onMaster.set("new");

        assertThat(onMaster.get()).isEqualTo("new");
        assertThat(onReplica.get()).isEqualTo("old");
        sim.act("HEAL");
        await("the replica catches up").until(onReplica::get, "new"::equals);
    }

    private RBucket<String> price(ReadMode mode) {
        Config config = Configs.cluster(sim);
        config.useClusterServers().setReadMode(mode);
        return sim.connect(config).getBucket("price");
    }
}
