package io.github.locksim.internal.redisson;

import io.github.locksim.LockSimException;
import io.github.locksim.Node;
import io.github.locksim.Topology;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.redisson.config.BaseConfig;
import org.redisson.config.BaseMasterSlaveServersConfig;
import org.redisson.config.Config;
import org.redisson.config.ConstantDelay;

/** Redisson's defaults, changed only so that a client starts quickly and every run is alike. */
public final class Configs {
    /** The mean of the default, which is random. */
    private static final Duration RETRY_DELAY = Duration.ofMillis(1500);

    private final Topology topology;
    private final String password;
    private final AtomicInteger clients = new AtomicInteger();

    public Configs(Topology topology, String password) {
        this.topology = topology;
        this.password = password;
    }

    public Config forAll(List<Node> nodes) {
        if (nodes.size() == 1 && topology != Topology.CLUSTER) {
            return forOne(nodes.get(0));
        }
        Config config = new Config().setNettyThreads(2);
        String[] urls = nodes.stream()
            .filter(node -> topology != Topology.SENTINEL || node.role() == Node.Role.SENTINEL)
            .map(Node::url).toArray(String[]::new);
        BaseMasterSlaveServersConfig<?> servers = switch (topology) {
            case CLUSTER -> config.useClusterServers().addNodeAddress(urls);
            case STANDALONE -> config.useReplicatedServers().addNodeAddress(urls);
            case SENTINEL -> config.useSentinelServers().setMasterName("mymaster").addSentinelAddress(urls);
            case REDLOCK -> throw new LockSimException(
                "Redlock's masters are independent. Make a client for each, as in sim.redisson(\"n1\").");
        };
        servers.setMasterConnectionMinimumIdleSize(1);
        servers.setSlaveConnectionMinimumIdleSize(1);
        finish(servers);
        return config;
    }

    public Config forOne(Node node) {
        Config config = new Config().setNettyThreads(2);
        finish(config.useSingleServer().setAddress(node.url()).setConnectionMinimumIdleSize(1));
        return config;
    }

    /** Redisson 4 prefers the password on Config, which Redisson 3 does not have. */
    @SuppressWarnings("deprecation")
    private void finish(BaseConfig<?> servers) {
        servers.setRetryDelay(new ConstantDelay(RETRY_DELAY));
        servers.setClientName("client-" + clients.incrementAndGet());
        if (!password.isEmpty()) {
            servers.setPassword(password);
        }
    }
}
