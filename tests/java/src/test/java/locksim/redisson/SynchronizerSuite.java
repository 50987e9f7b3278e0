package locksim.redisson;

import locksim.harness.Locksim;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Every kind of synchronizer, run by each subclass on a topology and protocol of its choice. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class SynchronizerSuite
    implements PlainLockTests, FairLockTests, ReadWriteLockTests, OtherLockTests, SemaphoreTests {

    @AutoClose
    private final Locksim sim;
    private RedissonClient alice;
    private RedissonClient bob;

    SynchronizerSuite(String... flags) {
        sim = Locksim.serve(flags);
    }

    abstract Config config(Locksim server);

    @BeforeAll
    void connect() {
        alice = sim.connect(config(sim));
        bob = sim.connect(config(sim));
    }

    @AfterEach
    void verify() {
        sim.verifyAndReset();
    }

    @Override
    public Locksim sim() {
        return sim;
    }

    @Override
    public RedissonClient alice() {
        return alice;
    }

    @Override
    public RedissonClient bob() {
        return bob;
    }
}
