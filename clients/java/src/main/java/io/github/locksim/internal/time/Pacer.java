package io.github.locksim.internal.time;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;

/** All that real time does to virtual time. It keeps tests from hanging where the harness cannot see. */
final class Pacer implements AutoCloseable {
    private static final long TICK_MILLIS = 10;
    /** A timeout must not fire merely because a busy machine has not yet run the thread that set it. */
    private static final Duration SLOW_THREAD = Duration.ofSeconds(1);
    /** A test that is still at work is not hung, and on a busy machine its clock should not move under it. */
    private static final Duration SLOW_TEST = Duration.ofSeconds(10);
    /** How long the test's thread may be parked beside a deadlock before it counts as hung. */
    private static final Duration HUNG_AFTER = Duration.ofSeconds(1);

    private final VirtualTime time;
    private final ScheduledExecutorService ticks = Executors.newSingleThreadScheduledExecutor(task -> {
        Thread thread = new Thread(task, "locksim-pacer");
        thread.setDaemon(true);
        return thread;
    });
    private volatile long followedNanos;
    private volatile boolean followsRealTime;
    private long testLastRanNanos = System.nanoTime();

    Pacer(VirtualTime time) {
        this.time = time;
    }

    void start() {
        ticks.scheduleWithFixedDelay(this::tick, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
    }

    void followRealTime(boolean follow) {
        followedNanos = System.nanoTime();
        followsRealTime = follow;
    }

    boolean followsRealTime() {
        return followsRealTime;
    }

    private void tick() {
        try {
            time.driver.tryToDrive(followsRealTime ? this::keepUp : this::endOverdueWaits);
            watchForHang();
        } catch (RuntimeException e) {
            if (!ticks.isShutdown()) {
                time.fail(new AssertionError("locksim can no longer move time: " + e.getMessage(), e));
                ticks.shutdown();
            }
        }
    }

    private void keepUp() {
        long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - followedNanos);
        followedNanos += TimeUnit.MILLISECONDS.toNanos(millis);
        time.driver.runUntil(time.timeline.now() + millis, time.driver.stillness::settleTraffic);
    }

    private void endOverdueWaits() {
        if (overdue(Purpose.PLUMBING, true).isEmpty() && overdue(Purpose.WAIT, true).isEmpty()) {
            return;
        }
        Stillness stillness = time.driver.stillness;
        boolean isStill = stillness.settleOrGiveUp(SLOW_THREAD);
        overdue(Purpose.PLUMBING, isStill).forEach(time.timeline::fire);
        for (Alarm wait : overdue(Purpose.WAIT, isStill)) {
            while (time.timeline.isPending(wait) && time.driver.step(wait.deadline())) {
                stillness.settleOrGiveUp(Duration.ZERO);
            }
        }
    }

    private List<Alarm> overdue(Purpose purpose, boolean isStill) {
        long limit = System.nanoTime() - (isTestAtWork(isStill) ? SLOW_TEST.toNanos() : 0);
        return time.timeline.select(purpose, alarm -> limit - alarm.realDeadline() >= 0);
    }

    private boolean isTestAtWork(boolean isStill) {
        Participant test = time.testThread();
        Wait wait = test.wait;
        boolean awaitsReply = !isStill && wait != null && wait.client != null && wait.timeoutMillis == Wait.UNTIMED;
        return !test.isParked() || awaitsReply || time.driver.isWantedByOthers() || time.participants.hasErrands();
    }

    private void watchForHang() {
        Participant test = time.testThread();
        if (!test.isParked() || test.wait != null || time.driver.isWantedByOthers() || time.hasFailed()) {
            testLastRanNanos = System.nanoTime();
        } else if (System.nanoTime() - testLastRanNanos > HUNG_AFTER.toNanos()) {
            testLastRanNanos = System.nanoTime();
            time.deadlocks.undeclared().ifPresent(failure -> {
                time.fail(failure);
                test.thread.interrupt();
            });
        }
    }

    @Override
    public void close() {
        ticks.shutdownNow();
    }
}
