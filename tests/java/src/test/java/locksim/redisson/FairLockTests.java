package locksim.redisson;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import locksim.harness.Worker;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;

interface FairLockTests extends TwoClients {
    @Test
    default void aFairLockIsGrantedInOrderOfArrival() throws Exception {
        RLock held = alice().getFairLock("fair");
        held.lock();
        AtomicInteger turn = new AtomicInteger();
        List<Worker<Integer>> queue = new ArrayList<>();
        for (var client : List.of(bob(), alice(), alice(), bob(), bob(), alice())) {
            queue.add(Worker.blockedOn(client.getFairLock("fair"), turn::getAndIncrement));
        }

        held.unlock();

        for (int place = 0; place < queue.size(); place++) {
            assertThat(queue.get(place).result()).isEqualTo(place);
        }
    }

    @Test
    default void aWaiterThatGivesUpLeavesTheFairQueue() throws Exception {
        RLock held = alice().getFairLock("abandoned");
        RLock wanted = bob().getFairLock("abandoned");
        held.lock();
        assertThat(wanted.tryLock(100, MILLISECONDS)).isFalse();
        Worker<Boolean> next = Worker.blockedOn(wanted, wanted::isHeldByCurrentThread);

        held.unlock();

        assertThat(next.result()).isTrue();
    }
}
