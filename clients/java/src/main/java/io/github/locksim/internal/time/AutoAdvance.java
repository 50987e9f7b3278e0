package io.github.locksim.internal.time;

import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;

/** Moves time for the test's own thread while it waits and nothing else can end the wait. */
final class AutoAdvance {
    private static final long MAX_POLL_MILLIS = 8;
    /** A wait without limit looks hopeless after both this much virtual time and this many retries. */
    private static final Duration HOPELESS_AFTER = Duration.ofHours(1);
    private static final int HOPELESS_RETRIES = 20;
    /** A thread that the harness does not know gets this much real time to end a hopeless wait. */
    private static final Duration LAST_CHANCE = Duration.ofSeconds(10);

    private final Timeline timeline;
    private final Participants participants;
    private final Driver driver;
    private final Deadlocks deadlocks;
    private Attempt attempt;

    /** One {@code lock()} is many waits, one for each time to live that it is told. */
    private static final class Attempt {
        final Object identity;
        final long since;
        long goal;
        int retries;
        Long hopelessSinceNanos;

        Attempt(Object identity, long since) {
            this.identity = identity;
            this.since = since;
        }
    }

    AutoAdvance(Timeline timeline, Participants participants, Driver driver, Deadlocks deadlocks) {
        this.timeline = timeline;
        this.participants = participants;
        this.driver = driver;
        this.deadlocks = deadlocks;
    }

    /** Returns when the wait is over. */
    void block(Wait wait, boolean mayMoveTime) throws InterruptedException {
        for (long poll = 1; !wait.endsWithin(poll); poll = Math.min(2 * poll, MAX_POLL_MILLIS)) {
            LockCall call = callOf(wait);
            if (call != null && call.waitsForever()) {
                deadlocks.blocking(call).ifPresent(wait::abandon);
            }
            if (mayMoveTime) {
                driver.tryToDrive(() -> moveTime(wait));
            }
        }
    }

    private void moveTime(Wait wait) {
        Thread self = Thread.currentThread();
        while (nextGoal().isPresent() && driver.stillness.isDeadCalm(wait::isOver)) {
            Optional<Long> goal = nextGoal();
            boolean hasNews = wait.isOver() || self.isInterrupted() || driver.isWantedByOthers();
            if (hasNews || goal.isEmpty() || isHopeless(wait, goal.get())) {
                return;
            }
            driver.step(goal.get());
        }
    }

    private Optional<Long> nextGoal() {
        return timeline.next(EnumSet.of(Purpose.WAIT)).map(Alarm::deadline);
    }

    private LockCall callOf(Wait wait) {
        Participant subject = participants.find(wait.subject.getId());
        return subject == null ? null : subject.call();
    }

    private boolean isHopeless(Wait wait, long goal) {
        LockCall call = callOf(wait);
        if (call == null ? hasDeadline(wait) : !call.waitsForever()) {
            return false;
        }
        if (call != null && deadlocks.blocking(call).isPresent()) {
            return true;
        }
        Object identity = call == null ? wait : call;
        if (attempt == null || attempt.identity != identity) {
            attempt = new Attempt(identity, timeline.now());
        }
        attempt.retries += attempt.goal == goal ? 0 : 1;
        attempt.goal = goal;
        if (attempt.retries < HOPELESS_RETRIES || timeline.now() - attempt.since < HOPELESS_AFTER.toMillis()) {
            return false;
        }
        failAfterLastChance(wait, call == null ? "" : " for " + call.lockName());
        return true;
    }

    private boolean hasDeadline(Wait wait) {
        Participant subject = participants.find(wait.subject.getId());
        Wait own = subject == null ? null : subject.wait;
        return own != null && own.timeoutMillis != Wait.UNTIMED;
    }

    private void failAfterLastChance(Wait wait, String what) {
        if (attempt.hopelessSinceNanos == null) {
            attempt.hopelessSinceNanos = System.nanoTime();
        } else if (System.nanoTime() - attempt.hopelessSinceNanos > LAST_CHANCE.toNanos()) {
            long minutes = Duration.ofMillis(timeline.now() - attempt.since).toMinutes();
            wait.abandon(new AssertionError("Thread \"" + wait.subject.getName() + "\" is stuck: it has waited"
                + what + " for " + minutes + " minutes of virtual time while every other thread was parked."));
        }
    }
}
