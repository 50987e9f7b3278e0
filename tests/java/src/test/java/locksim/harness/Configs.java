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
        sim.nodes().forEach(node -> servers.addNodeAddress(url(node.addr())));
        return config;
    }

    /** The same, but quicker to retry and to notice a failover. */
    public static Config impatientCluster(Locksim sim) {
        Config config = cluster(sim);
        config.useClusterServers().setScanInterval(200).setRetryInterval(200);
        return config;
    }

    /** The same, with so few connections and threads that it is cheap to make for one test. */
    public static Config lean(Locksim sim) {
        Config config = impatientCluster(sim).setNettyThreads(2);
        config.useClusterServers().setMasterConnectionMinimumIdleSize(1).setSlaveConnectionMinimumIdleSize(1);
        return config;
    }

    public static Config singleServer(Node node) {
        Config config = new Config().setCodec(new JsonJacksonCodec());
        withTimeoutsAndPassword(config.useSingleServer()).setAddress(url(node.addr()));
        return config;
    }

    public static Config sentinel(Locksim sim) {
        Config config = new Config();
        var servers = withTimeoutsAndPassword(config.useSentinelServers())
            .setMasterName("mymaster")
            .setScanInterval(200)
            .setRetryInterval(200);
        sim.addresses("sentinel").forEach(address -> servers.addSentinelAddress(url(address)));
        return config;
    }

    public static Config replicated(Locksim sim) {
        Config config = new Config();
        var servers =
            withTimeoutsAndPassword(config.useReplicatedServers()).setScanInterval(200).setRetryInterval(200);
        sim.nodes().forEach(node -> servers.addNodeAddress(url(node.addr())));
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

    private static String url(String address) {
        return "redis://" + address;
    }
}
