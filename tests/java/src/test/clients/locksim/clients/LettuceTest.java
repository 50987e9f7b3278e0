package locksim.clients;

import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.cluster.ClusterClientOptions;
import io.lettuce.core.cluster.ClusterTopologyRefreshOptions;
import io.lettuce.core.cluster.RedisClusterClient;
import io.lettuce.core.cluster.api.sync.RedisClusterCommands;
import java.time.Duration;
import java.util.List;
import locksim.harness.Locksim;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LettuceTest extends ClientFixture {
    @ParameterizedTest
    @ValueSource(strings = {PLANNED, CRASH})
    void cluster(String failover) {
        try (Locksim sim = Locksim.serve(); var client = RedisClusterClient.create(uris(sim, "master"))) {
            var refresh =
                ClusterTopologyRefreshOptions.builder().enablePeriodicRefresh(Duration.ofMillis(200));
            client.setOptions(ClusterClientOptions.builder().topologyRefreshOptions(refresh.build()).build());
            assertKeepsItsLock(sim, failover, client.connect().sync());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {PLANNED, CRASH})
    void sentinel(String failover) {
        try (Locksim sim = Locksim.serve("--topology", "sentinel"); var client = RedisClient.create()) {
            var uri = RedisURI.builder().withSentinelMasterId("mymaster");
            uris(sim, "sentinel").forEach(uri::withSentinel);
            uri.withPassword(Locksim.PASSWORD.toCharArray());
            assertKeepsItsLock(sim, failover, client.connect(uri.build()).sync());
        }
    }

    private static List<RedisURI> uris(Locksim sim, String role) {
        String form = "redis://:" + Locksim.PASSWORD + "@%s?timeout=2s";
        return sim.addresses(role).stream().map(form::formatted).map(RedisURI::create).toList();
    }

    private static void assertKeepsItsLock(
        Locksim sim, String failover, RedisClusterCommands<String, String> redis) {
        assertKeepsItsLock(sim, failover,
            () -> redis.setnx(KEY, "alice"), () -> redis.eval(RELEASE, ScriptOutputType.VALUE, KEY));
    }
}
