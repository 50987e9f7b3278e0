package locksim.redisson;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import locksim.harness.Worker;
import org.junit.jupiter.api.Test;
import org.redisson.api.RCountDownLatch;
import org.redisson.api.RPermitExpirableSemaphore;
import org.redisson.api.RSemaphore;

interface SemaphoreTests extends TwoClients {
    @Test
    default void aReleasedPermitWakesAWaiter() throws Exception {
        RSemaphore mine = alice().getSemaphore("permits");
        RSemaphore theirs = bob().getSemaphore("permits");
        assertThat(mine.trySetPermits(2)).isTrue();
        mine.acquire(2);
        assertThat(theirs.tryAcquire()).isFalse();
        Worker<Boolean> waiter = Worker.blockedIn(() -> theirs.tryAcquire(60, SECONDS));

        mine.release(2);

        assertThat(waiter.result()).isTrue();
        assertThat(mine.availablePermits()).isEqualTo(1);
    }

    @Test
    default void aNamedPermitIsReleasedOnceAndWakesAWaiter() throws Exception {
        RPermitExpirableSemaphore mine = alice().getPermitExpirableSemaphore("named-permits");
        RPermitExpirableSemaphore theirs = bob().getPermitExpirableSemaphore("named-permits");
        mine.trySetPermits(1);
        String permit = mine.acquire();
        assertThat(theirs.tryAcquire()).isNull();
        Worker<String> waiter = Worker.blockedIn(theirs::acquire);

        assertThat(mine.tryRelease(permit)).isTrue();

        assertThat(waiter.result()).isNotNull().isNotEqualTo(permit);
        assertThat(mine.tryRelease(permit)).isFalse();
    }

    @Test
    default void anExpiredPermitGoesToTheNextTaker() throws Exception {
        RPermitExpirableSemaphore mine = alice().getPermitExpirableSemaphore("leased-permits");
        mine.trySetPermits(1);
        String permit = mine.acquire(200, MILLISECONDS);

        assertThat(bob().getPermitExpirableSemaphore("leased-permits").tryAcquire(15, SECONDS)).isNotNull();

        assertThat(mine.tryRelease(permit)).isFalse();
    }

    @Test
    default void aLatchOpensForEveryWaiterAtZero() throws Exception {
        RCountDownLatch mine = alice().getCountDownLatch("gate");
        RCountDownLatch theirs = bob().getCountDownLatch("gate");
        assertThat(mine.trySetCount(2)).isTrue();
        Worker<Boolean> near = Worker.blockedIn(() -> mine.await(60, SECONDS));
        Worker<Boolean> far = Worker.blockedIn(() -> theirs.await(60, SECONDS));

        mine.countDown();
        assertThat(theirs.getCount()).isEqualTo(1);
        far.assertStillWaiting();
        theirs.countDown();

        assertThat(near.result()).isTrue();
        assertThat(far.result()).isTrue();
    }
}
