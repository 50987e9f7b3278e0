package locksim.harness;

import org.redisson.codec.JsonJacksonCodec;
import org.redisson.config.BaseConfig;
import org.redisson.config.ClusterServersConfig;
import org.redisson.config.Config;
import org.redisson.config.ReadMode;

/** Redisson set up as a production service typically has it. */
public final class Configs {
    private Configs() {}

    public static Config cluster(Locksim sim) {
        Config config = new Config().setCodec(new JsonJacksonCodec());
        ClusterServersConfig servers = withTimeoutsAndPassword(config.useClusterServers())
            .setMasterConnectionPoolSize(64)
            .setMasterConnectionMinimumIdleSize(24)
            .setSlaveConnectionPoolSize(64)
            .setSlaveConnectionMinimumIdleSize(24)
            .setSubscriptionConnectionPoolSize(50)
            .setReadMode(ReadMode.MASTER)
            .setScanInterval(2000);
        sim.nodes().forEach(node -> servers.addNodeAddress(url(node)));
        return config;
    }

    /** The same, but quicker to retry and to notice a failover. */
    public static Config impatientCluster(Locksim sim) {
        Config config = cluster(sim);
        config.useClusterServers().setScanInterval(200).setRetryInterval(200);
        return config;
    }

    public static Config singleServer(Locksim sim) {
        Config config = new Config().setCodec(new JsonJacksonCodec());
        withTimeoutsAndPassword(config.useSingleServer()).setAddress(url(sim.nodes().get(0)));
        return config;
    }

    private static <T extends BaseConfig<T>> T withTimeoutsAndPassword(T servers) {
        return servers
            .setPassword(Locksim.PASSWORD)
            .setTimeout(3000)
            .setRetryAttempts(3)
            .setRetryInterval(1000)
            .setPingConnectionInterval(1000);
    }

    private static String url(Node node) {
        return "redis://" + node.addr();
    }
}
