package locksim.clients;

import static locksim.harness.Conditions.await;

import java.util.Set;
import java.util.stream.Collectors;
import locksim.harness.Locksim;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.RedisClusterClient;
import redis.clients.jedis.RedisSentinelClient;
import redis.clients.jedis.UnifiedJedis;

class JedisTest extends ClientFixture {
    private final JedisClientConfig config =
        DefaultJedisClientConfig.builder().password(Locksim.PASSWORD).build();

    @ParameterizedTest
    @ValueSource(strings = {PLANNED, CRASH})
    void cluster(String failover) {
        try (Locksim sim = Locksim.serve()) {
            var client = RedisClusterClient.builder().nodes(addresses(sim, "master")).clientConfig(config);
            assertKeepsItsLock(sim, failover, client.build());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {PLANNED, CRASH})
    void sentinel(String failover) {
        try (Locksim sim = Locksim.serve("--topology", "sentinel")) {
            var client = RedisSentinelClient.builder().masterName("mymaster").sentinelClientConfig(config);
            UnifiedJedis jedis = client.sentinels(addresses(sim, "sentinel")).clientConfig(config).build();
            awaitSubscriptions(sim);
            assertKeepsItsLock(sim, failover, jedis);
        }
    }

    /**
     * In the background, Jedis asks each sentinel for the master and then subscribes to it. It never
     * learns of a failover between the two.
     */
    private static void awaitSubscriptions(Locksim sim) {
        sim.nodes().stream().filter(node -> node.role().equals("sentinel")).forEach(sentinel ->
            await("Jedis listens to " + sentinel.name())
                .until(() -> !sentinel.call("CLIENT LIST TYPE pubsub").get(0).isEmpty()));
    }

    private static Set<HostAndPort> addresses(Locksim sim, String role) {
        return sim.addresses(role).stream().map(HostAndPort::from).collect(Collectors.toSet());
    }

    private static void assertKeepsItsLock(Locksim sim, String failover, UnifiedJedis jedis) {
        try (jedis) {
            assertKeepsItsLock(sim, failover,
                () -> jedis.setnx(KEY, "alice") == 1, () -> jedis.eval(RELEASE, 1, KEY));
        }
    }
}
