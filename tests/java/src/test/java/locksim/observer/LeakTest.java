package locksim.observer;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import locksim.harness.Worker;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;

/** {@code leaked-lock}. */
class LeakTest extends Fixture {
    private static final String LEAKED = "error leaked-lock";

    @EachKind
    void aRenewedLockIsALeakUntilItIsReleased(Kind kind) throws Exception {
        RLock lock = eagerlyRenewed(kind);
        lock.lock();
        awaitRenewal();
        assertThat(sim.verdict()).containsExactly(LEAKED);

        lock.unlock();
    }

    @Test
    void soIsARenewedReadLock() {
        RLock lock = eagerRenewer().getReadWriteLock(KEY).readLock();
        lock.lock();
        awaitRenewal();
        assertThat(sim.verdict()).containsExactly(LEAKED);

        lock.unlock();
    }

    @EachKind
    void forcingALeakedLockOpenClearsIt(Kind kind) throws Exception {
        RLock lock = eagerlyRenewed(kind);
        lock.lock();
        awaitRenewal();

        assertThat(lock.forceUnlock()).isTrue();

        assertThat(sim.query("LOCKS")).isEmpty();
        // A renewal that was on its way may still find the lock gone.
        sim.tolerate("warning lost-lock forced");
    }

    @Test
    void anInterruptWhileTheAcquireIsInFlightLeaksTheLock() {
        assumeTrue(!IS_OLD, "3.16 starts no watchdog after an interrupt");
        RLock lock = eagerRenewer().getLock(KEY);
        sim.act("ON acquire DO delay-reply hold");
        Worker<Boolean> worker = Worker.start(() -> lock.tryLock(1, MINUTES));
        sim.act("AWAIT held " + KEY);

        worker.interrupt();
        assertThatThrownBy(worker::result).hasRootCauseInstanceOf(InterruptedException.class);
        sim.act("HEAL");

        awaitRenewal();
        sim.expect(LEAKED);
    }

    @EachKind
    void aRenewalThatArrivesAfterItsOwnersUnlock(Kind kind) throws Exception {
        RLock lock = eagerlyRenewed(kind);
        sim.act("ON renew DO delay-request hold");
        lock.lock();
        awaitInHistory("fired on renew");

        lock.unlock();
        sim.act("HEAL");

        assertThat(kind.of(bob).tryLock(0, 10, SECONDS)).isTrue();
    }
}
