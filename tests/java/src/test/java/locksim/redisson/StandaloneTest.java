package locksim.redisson;

import locksim.harness.Configs;
import locksim.harness.Locksim;
import org.redisson.config.Config;

class StandaloneTest extends SynchronizerSuite {
    StandaloneTest() {
        super("--topology", "standalone");
    }

    @Override
    Config config(Locksim server) {
        return Configs.singleServer(server.nodes().get(0));
    }
}
