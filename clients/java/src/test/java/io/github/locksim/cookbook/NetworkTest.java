package io.github.locksim.cookbook;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.github.locksim.LockSim;
import io.github.locksim.LockSimTest;
import org.junit.jupiter.api.Test;
import org.redisson.api.RedissonClient;
import org.redisson.client.RedisTimeoutException;
import org.redisson.config.ReadMode;

@LockSimTest
class NetworkTest {
    @Test
    void silentlyDroppedConnectionTimesOutWithoutPings(LockSim sim) {
        RedissonClient app = sim.redisson(config -> Production.settings(config).setPingConnectionInterval(0));

        sim.blackhole(app);
        sim.advance(ofMinutes(1));

        assertThrows(RedisTimeoutException.class, () -> app.getBucket("price").set(10));
    }

    @Test
    void pingsReplaceASilentlyDroppedConnection(LockSim sim) {
        RedissonClient app = sim.redisson(Production::settings);

        sim.blackhole(app);
        sim.advance(ofSeconds(10));

        app.getBucket("price").set(10);
        assertEquals(10, app.getBucket("price").get());
    }

    @Test
    void laggingReplicaServesStaleReads(LockSim sim) {
        RedissonClient fromReplicas = sim.redisson(config -> config.useClusterServers().setReadMode(ReadMode.SLAVE));
        RedissonClient fromMasters = sim.redisson(config -> config.useClusterServers().setReadMode(ReadMode.MASTER));
        fromMasters.getBucket("price").set(10);

        sim.lag("replica:price", ofSeconds(2));
        fromMasters.getBucket("price").set(12);

        assertEquals(10, fromReplicas.getBucket("price").get());
        assertEquals(12, fromMasters.getBucket("price").get());
        sim.advance(ofSeconds(2));
        assertEquals(12, fromReplicas.getBucket("price").get());
    }
}
