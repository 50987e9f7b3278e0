package locksim.redisson;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.stream.Stream;
import locksim.harness.Worker;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;

interface OtherLockTests extends TwoClients {
    @Test
    default void aSpinLockIsTakenOnceReleased() throws Exception {
        RLock held = alice().getSpinLock("spun");
        RLock wanted = bob().getSpinLock("spun");
        held.lock();
        Worker<Boolean> spinner = Worker.blockedOn(wanted, wanted::isHeldByCurrentThread);

        held.unlock();

        assertThat(spinner.result()).isTrue();
    }

    @Test
    default void aMultiLockTakesAllOfItsMembersOrNone() throws Exception {
        // In a cluster, each of these keys has a different master.
        RLock[] members = Stream.of("a", "b", "c").map(bob()::getLock).toArray(RLock[]::new);
        RLock all = bob().getMultiLock(members);
        RLock last = alice().getLock("c");
        last.lock();

        assertThat(all.tryLock()).isFalse();
        assertThat(members).filteredOn(RLock::isLocked).extracting(RLock::getName).containsExactly("c");
        Worker<Boolean> waiter =
            Worker.blockedOn(all, () -> Arrays.stream(members).allMatch(RLock::isHeldByCurrentThread));
        last.unlock();

        assertThat(waiter.result()).isTrue();
        assertThat(members).noneMatch(RLock::isLocked);
    }

    @Test
    default void eachKeyOfAMapHasItsOwnLock() {
        alice().getMap("accounts").getLock("first").lock();

        assertThat(bob().getMap("accounts").getLock("first").tryLock()).isFalse();
        assertThat(bob().getMap("accounts").getLock("second").tryLock()).isTrue();
        alice().getMap("accounts").getLock("first").unlock();
        bob().getMap("accounts").getLock("second").unlock();
    }
}
