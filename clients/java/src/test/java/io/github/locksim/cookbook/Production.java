package io.github.locksim.cookbook;

import org.redisson.codec.JsonJacksonCodec;
import org.redisson.config.ClusterServersConfig;
import org.redisson.config.Config;
import org.redisson.config.ReadMode;

/** Redisson set up as a production service typically has it. */
public final class Production {
    private Production() {}

    public static ClusterServersConfig settings(Config config) {
        return config.setCodec(new JsonJacksonCodec()).useClusterServers()
            .setMasterConnectionPoolSize(64)
            .setMasterConnectionMinimumIdleSize(24)
            .setSlaveConnectionPoolSize(64)
            .setSlaveConnectionMinimumIdleSize(24)
            .setSubscriptionConnectionPoolSize(50)
            .setReadMode(ReadMode.MASTER)
            .setScanInterval(2000)
            .setTimeout(3000)
            .setRetryAttempts(3)
            .setRetryInterval(1000)
            .setPingConnectionInterval(1000);
    }
}
