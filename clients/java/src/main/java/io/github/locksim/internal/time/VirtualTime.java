package io.github.locksim.internal.time;

import io.github.locksim.LockSimException;
import io.github.locksim.internal.server.Control;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** One clock for a server, its attached clients and the threads that use them. */
public final class VirtualTime implements AutoCloseable {
    public final Timeline timeline;
    public final Participants participants = new Participants();
    public final Driver driver;
    final Deadlocks deadlocks;
    private final AutoAdvance autoAdvance;
    private final boolean advancesByItself;
    private final Pacer pacer = new Pacer(this);
    private final AtomicReference<AssertionError> failure = new AtomicReference<>();
    private volatile Participant testThread = participants.join();

    /** The list of members is a live view. */
    public VirtualTime(
        Control control, List<? extends Member> members, boolean advancesByItself, BooleanSupplier allowsDeadlock) {
        this.advancesByItself = advancesByItself;
        timeline = new Timeline(Long.parseLong(control.act("NOW")));
        driver = new Driver(control, timeline, new Stillness(control, timeline, participants, members));
        deadlocks = new Deadlocks(control, participants, allowsDeadlock);
        autoAdvance = new AutoAdvance(timeline, participants, driver, deadlocks);
        pacer.start();
    }

    /** Makes the calling thread the one whose waits move time. */
    public void adoptTestThread() {
        Participant before = testThread;
        testThread = participants.join();
        before.isIdle = before != testThread;
    }

    Participant testThread() {
        return testThread;
    }

    public void followRealTime(boolean follow) {
        pacer.followRealTime(follow);
    }

    /** Blocks until the wait is over, and tells whether it succeeded. */
    public boolean await(Wait wait) throws InterruptedException {
        Participant self = participants.join();
        Alarm timeout = wait.timeoutMillis == Wait.UNTIMED ? null
            : timeline.set(wait.timeoutMillis, Purpose.WAIT, wait.client, () -> wait.abandon(null));
        self.wait = wait;
        try {
            block(wait, self == testThread);
        } catch (InterruptedException e) {
            if (wait.abandon(null)) {
                throw e;
            }
            // It ended just before, perhaps with a permit that must not be lost.
            Thread.currentThread().interrupt();
        } finally {
            self.wait = null;
            if (timeout != null) {
                timeline.cancel(timeout);
            }
        }
        return wait.outcome();
    }

    private void block(Wait wait, boolean isTestThread) throws InterruptedException {
        if (wait.client != null && wait.client.isDead()) {
            wait.abandon(wait.client.deathNotice());
        } else if (!isTestThread) {
            wait.block();
        } else if (wait.client != null && wait.client.isPaused()) {
            wait.abandon(new LockSimException("The test's thread called a paused client. Resume it first."));
        } else {
            autoAdvance.block(wait, advancesByItself && !pacer.followsRealTime());
        }
    }

    /** Makes the threads that wait on a client throw. */
    public void abandonWaits(Member client) {
        abandonWaits(wait -> wait.client == client, client.deathNotice());
    }

    private void abandonWaits(Predicate<Wait> filter, Throwable cause) {
        for (Participant participant : participants.all()) {
            Wait wait = participant.wait;
            if (wait != null && filter.test(wait)) {
                wait.abandon(cause);
            }
        }
    }

    /** Fails the test from outside its thread. */
    void fail(AssertionError cause) {
        failure.compareAndSet(null, cause);
        abandonWaits(wait -> true, cause);
    }

    boolean hasFailed() {
        return failure.get() != null;
    }

    /** Gives and forgets the reason for which the harness broke into the test. */
    public Optional<AssertionError> takeFailure() {
        return Optional.ofNullable(failure.getAndSet(null));
    }

    @Override
    public void close() {
        pacer.close();
        abandonWaits(wait -> wait.client == null, new LockSimException("The simulation has ended."));
    }
}
