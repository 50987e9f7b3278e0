package locksim.redisson;

import org.redisson.api.RedissonClient;

/** Two instances of a service. Even on one thread they are different lock owners. */
interface TwoClients {
    RedissonClient alice();

    RedissonClient bob();
}
