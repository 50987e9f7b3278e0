package locksim.redisson;

import locksim.harness.Configs;
import locksim.harness.Locksim;
import org.redisson.config.Config;
import org.redisson.config.Protocol;

class Resp3Test extends SynchronizerSuite {
    @Override
    Config config(Locksim server) {
        return Configs.cluster(server).setProtocol(Protocol.RESP3);
    }
}
