package locksim.redisson;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import locksim.harness.Worker;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;

interface PlainLockTests extends TwoClients {
    @Test
    default void tryLockFailsWhileHeldAndSucceedsOnRelease() throws Exception {
        RLock held = alice().getLock("tried");
        RLock wanted = bob().getLock("tried");
        held.lock();

        assertThat(wanted.tryLock()).isFalse();
        assertThat(wanted.tryLock(50, MILLISECONDS)).isFalse();
        Worker<Boolean> waiter = Worker.blockedIn(() -> wanted.tryLock(60, 60, SECONDS));
        held.unlock();

        assertThat(waiter.result()).isTrue();
    }

    @Test
    default void reentryIsCounted() {
        RLock lock = alice().getLock("reentered");
        lock.lock();
        assertThat(lock.tryLock()).isTrue();
        assertThat(lock.getHoldCount()).isEqualTo(2);

        lock.unlock();
        assertThat(lock.getHoldCount()).isEqualTo(1);
        assertThat(bob().getLock("reentered").tryLock()).isFalse();

        lock.unlock();
        assertThat(lock.isLocked()).isFalse();
    }

    @Test
    default void onlyTheHolderCanUnlock() {
        RLock held = alice().getLock("guarded");
        held.lock();

        assertThatThrownBy(bob().getLock("guarded")::unlock).isInstanceOf(IllegalMonitorStateException.class);

        assertThat(held.isHeldByCurrentThread()).isTrue();
        held.unlock();
        sim().expect("warning unlock-not-held");
    }

    @Test
    default void forceUnlockWakesAWaiter() throws Exception {
        alice().getLock("forced").lock(60, SECONDS);
        RLock wanted = bob().getLock("forced");
        Worker<Boolean> waiter = Worker.blockedOn(wanted, wanted::isHeldByCurrentThread);

        assertThat(wanted.forceUnlock()).isTrue();

        assertThat(waiter.result()).isTrue();
    }

    @Test
    default void aLeaseRunsOutInRealTime() throws Exception {
        RLock leased = alice().getLock("leased");
        leased.lock(200, MILLISECONDS);

        assertThat(bob().getLock("leased").tryLock(15, 60, SECONDS)).isTrue();

        assertThatThrownBy(leased::unlock).isInstanceOf(IllegalMonitorStateException.class);
        sim().expect("error two-holders lease-expired", "error lost-lock lease-expired");
    }

    @Test
    default void anInterruptedWaiterLeavesNothingBehind() throws Exception {
        RLock held = alice().getLock("interrupted");
        held.lock();
        Worker<Boolean> waiter = Worker.blockedIn(() -> bob().getLock("interrupted").tryLock(60, SECONDS));

        waiter.interrupt();

        assertThatThrownBy(waiter::result).hasCauseInstanceOf(InterruptedException.class);
        held.unlock();
        assertThat(held.isLocked()).isFalse();
    }

    @Test
    default void aLockOnAPlainStringIsATypeError() {
        bob().getBucket("home-made").set("token");

        assertThatThrownBy(alice().getLock("home-made")::tryLock).hasStackTraceContaining("WRONGTYPE");
        sim().expect("error type-clash");
    }
}
