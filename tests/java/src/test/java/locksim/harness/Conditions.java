package locksim.harness;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.redisson.api.RedissonClient;
import org.redisson.api.redisnode.RedisNodes;

/** Bounded waits. */
public final class Conditions {
    /** Well short of the 30 s lease, after which a waiter tries again without having been woken. */
    static final Duration PATIENCE = Duration.ofSeconds(15);

    private Conditions() {}

    public static ConditionFactory await(String what) {
        return Awaitility.await(what)
            .dontCatchUncaughtExceptions()
            .pollInSameThread()
            .pollDelay(Duration.ZERO)
            .pollInterval(Duration.ofMillis(10))
            .atMost(PATIENCE);
    }

    /** Redisson learns of a failover only when it next polls the topology. */
    public static void awaitKnownAsMaster(Node node, RedissonClient... clients) {
        for (RedissonClient client : clients) {
            await(node.name() + " is known as a master").until(() ->
                client.getRedisNodes(RedisNodes.CLUSTER).getMasters().stream()
                    .anyMatch(master -> node.addr().endsWith(":" + master.getAddr().getPort())));
        }
    }
}
