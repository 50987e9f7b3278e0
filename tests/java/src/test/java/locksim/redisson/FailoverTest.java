package locksim.redisson;

import static locksim.harness.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import locksim.harness.Configs;
import locksim.harness.Node;
import locksim.harness.Worker;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;

class FailoverTest extends FailoverFixture {
    private final RedissonClient alice = sim.connect(Configs.cluster(sim));
    private final RedissonClient bob = sim.connect(Configs.cluster(sim));
    private final RLock held = alice.getLock(KEY);
    private final RLock wanted = bob.getLock(KEY);

    @Test
    void aReplicatedLockSurvivesAForcedFailover() {
        held.lock();

        failOver(FORCED, alice, bob);

        assertThat(held.isHeldByCurrentThread()).isTrue();
        assertThat(wanted.tryLock()).isFalse();
        held.unlock();
        assertThat(wanted.tryLock()).isTrue();
        wanted.unlock();
    }

    @Test
    void aWaiterFromBeforeAFailoverIsWokenAfterIt() throws Exception {
        held.lock();
        Worker<Boolean> waiter = Worker.blockedOn(wanted, wanted::isHeldByCurrentThread);

        Node promoted = failOver(PLANNED, alice, bob);
        await("the subscription moves").until(() -> promoted.hasSubscriberTo(KEY));
        waiter.assertStillWaiting();
        held.unlock();

        assertThat(waiter.result()).isTrue();
    }
}
