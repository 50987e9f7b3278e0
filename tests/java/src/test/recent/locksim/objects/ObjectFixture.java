package locksim.objects;

import locksim.harness.Configs;
import locksim.harness.Locksim;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.TestInstance;
import org.redisson.api.RedissonClient;

/** Two clients of one cluster for each class. Closing it checks that no object was taken for a bad lock. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class ObjectFixture {
    @AutoClose
    final Locksim sim = Locksim.serve();
    final RedissonClient alice = sim.connect(Configs.lean(sim));
    final RedissonClient bob = sim.connect(Configs.lean(sim));
}
