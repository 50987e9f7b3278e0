package locksim.redisson;

import locksim.harness.Locksim;
import org.redisson.api.RedissonClient;

/** Two instances of a service. Even on one thread they are different lock owners. */
interface TwoClients {
    Locksim sim();

    RedissonClient alice();

    RedissonClient bob();
}
