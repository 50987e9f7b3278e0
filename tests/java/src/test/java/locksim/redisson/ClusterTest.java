package locksim.redisson;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import locksim.harness.Configs;
import locksim.harness.Locksim;
import locksim.harness.Worker;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.redisson.api.RBucket;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

class ClusterTest extends SynchronizerSuite {
    @Override
    Config config(Locksim server) {
        return Configs.cluster(server);
    }

    @Test
    @Timeout(value = 3, unit = MINUTES)
    void sixteenThreadsOnTwoClientsLoseNoUpdate() throws Exception {
        RBucket<Integer> counter = alice().getBucket("counter");
        counter.set(0);
        var pools = List.of(Executors.newFixedThreadPool(8), Executors.newFixedThreadPool(8));
        List<RedissonClient> clients = List.of(alice(), bob());

        List<Future<Integer>> updates = IntStream.range(0, 1000)
            .mapToObj(i -> pools.get(i % 2).submit(increment(clients.get(i % 2))))
            .toList();
        pools.forEach(ExecutorService::shutdown);
        for (Future<Integer> update : updates) {
            update.get();
        }

        assertThat(counter.get()).isEqualTo(1000);
    }

    private static Callable<Integer> increment(RedissonClient client) {
        RBucket<Integer> counter = client.getBucket("counter");
        return () -> Worker.holding(client.getLock("counter-lock"), () -> {
            int next = counter.get() + 1;
            counter.set(next);
            return next;
        });
    }
}
