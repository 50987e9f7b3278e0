package io.github.locksim.harness;

import static io.github.locksim.Finding.Kind.LEAKED_LOCK;
import static io.github.locksim.Finding.Kind.LOST_LOCK;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.github.locksim.LockSim;
import io.github.locksim.LockSimExtension;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

class SharingTest {
    private static final LockSim SIM = LockSim.start();

    @RegisterExtension
    static final LockSimExtension EXTENSION = LockSimExtension.sharing(SIM);

    private static RedissonClient app;

    @BeforeEach
    void connectOnce() {
        if (app == null) {
            Config config = new Config().setNettyThreads(2);
            config.useClusterServers().setNodeAddresses(SIM.urls());
            app = SIM.attach(Redisson.create(config));
        }
    }

    @AfterAll
    static void close() {
        SIM.close();
    }

    @RepeatedTest(3)
    void eachTestStartsAfreshWithTheSameClient() {
        assertEquals(List.of(), SIM.findings());
        assertEquals(1, app.getAtomicLong("runs").incrementAndGet());
        app.getLock("k").lock();

        SIM.kill("master:k");
        SIM.advance(ofSeconds(20));
        SIM.allow(LOST_LOCK, LEAKED_LOCK);
    }
}
