package io.github.locksim.internal.time;

import io.github.locksim.LockSimException;
import io.github.locksim.Node;
import io.github.locksim.internal.server.Control;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/** Moves the server's clock and the clients' timers in step. One thread drives at a time. */
public final class Driver {
    private static final Set<Purpose> ALL = EnumSet.allOf(Purpose.class);
    private static final Set<Purpose> ALL_BUT_POLLS =
        EnumSet.complementOf(EnumSet.of(Purpose.PING, Purpose.SCAN));
    /** How long clients may take to get over faults that have been healed. */
    private static final long RECOVERY_MILLIS = TimeUnit.MINUTES.toMillis(1);
    /** A thread that polls the harness must not keep time from moving. */
    private static final int MAX_TURNS_PER_STEP = 100;

    final Stillness stillness;
    private final Control control;
    private final Timeline timeline;
    private final ReentrantLock wheel = new ReentrantLock(true);
    /** Threads that have come to drive, as opposed to those that have stepped aside. */
    private final AtomicInteger arrivals = new AtomicInteger();
    /** Until then something may be broken, so every ping and scan counts. */
    private long troubledUntil;
    private List<String> knownTopology;

    Driver(Control control, Timeline timeline, Stillness stillness) {
        this.control = control;
        this.timeline = timeline;
        this.stillness = stillness;
        knownTopology = topology();
    }

    public void advance(long millis) {
        drive(() -> {
            rest();
            long goal = timeline.now() + millis;
            runUntil(goal, this::rest);
            return null;
        });
    }

    public void settle() {
        drive(() -> {
            rest();
            return null;
        });
    }

    /** Makes a change between two moments of stillness, so that it has one place in the story. */
    public <T> T change(Supplier<T> change) {
        return drive(() -> {
            rest();
            T result = change.get();
            rest();
            runUntil(timeline.now(), this::rest);
            return result;
        });
    }

    /** Only within {@link #change}. */
    public void expectTrouble() {
        troubledUntil = Long.MAX_VALUE;
    }

    /** Only within {@link #change}. */
    public void expectRecovery() {
        troubledUntil = Math.min(troubledUntil, timeline.now() + RECOVERY_MILLIS);
    }

    /** Settles. A thread that was woken and now injects a fault must do so at this time, so it gets a turn. */
    private void rest() {
        stillness.settle();
        for (int turn = 0; turn < MAX_TURNS_PER_STEP && arrivals.get() > 0; turn++) {
            wheel.unlock();
            wheel.lock();
            stillness.settle();
        }
    }

    private <T> T drive(Supplier<T> work) {
        arrivals.incrementAndGet();
        wheel.lock();
        arrivals.decrementAndGet();
        // A flag that is already set is the caller's business; one that comes later ends a long advance.
        boolean wasInterrupted = Thread.interrupted();
        try {
            return work.get();
        } finally {
            wheel.unlock();
            if (wasInterrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Does nothing if another thread is driving. */
    void tryToDrive(Runnable work) {
        if (wheel.tryLock()) {
            try {
                work.run();
            } finally {
                wheel.unlock();
            }
        }
    }

    boolean isWantedByOthers() {
        return wheel.hasQueuedThreads() || wheel.isLocked() && !wheel.isHeldByCurrentThread();
    }

    void runUntil(long goal, Runnable settle) {
        while (step(goal)) {
            if (Thread.currentThread().isInterrupted()) {
                throw new LockSimException("Interrupted " + (goal - timeline.now()) + " ms before an advance's end.");
            }
            settle.run();
        }
        if (fireOverduePolls()) {
            settle.run();
        }
        if (isTroubled() && rescanIfChanged()) {
            settle.run();
        }
    }

    /** From stillness, fires a timer or moves to the next event; false if the goal has been reached. */
    boolean step(long goal) {
        long now = timeline.now();
        Optional<Alarm> next = timeline.next(isTroubled() ? ALL : ALL_BUT_POLLS);
        if (next.isPresent() && next.get().deadline() <= now) {
            fire(next.get());
            return true;
        }
        long until = Math.min(goal, next.map(Alarm::deadline).orElse(goal));
        if (until <= now) {
            return false;
        }
        timeline.follow(from -> Long.parseLong(control.act("STEP", until - from + "ms")));
        return true;
    }

    private void fire(Alarm alarm) {
        // A wait may be for something that a poll would notice, such as a fault from another program.
        boolean pollsGoFirst = alarm.purpose() == Purpose.WAIT || !ALL_BUT_POLLS.contains(alarm.purpose());
        if (!(pollsGoFirst && fireOverduePolls())) {
            timeline.fire(alarm);
        }
    }

    private boolean fireOverduePolls() {
        long now = timeline.now();
        List<Alarm> pings = timeline.select(Purpose.PING, alarm -> alarm.deadline() <= now);
        List<Alarm> scans = timeline.select(Purpose.SCAN, alarm -> alarm.deadline() <= now);
        pings.forEach(timeline::fire);
        scans.forEach(timeline::fire);
        return !pings.isEmpty() || !scans.isEmpty();
    }

    private boolean rescanIfChanged() {
        List<String> before = knownTopology;
        knownTopology = topology();
        if (knownTopology.equals(before)) {
            return false;
        }
        timeline.select(Purpose.SCAN, alarm -> true).forEach(timeline::fire);
        return true;
    }

    private List<String> topology() {
        return control.rows(Node[].class, "NODES").stream()
            .map(node -> node.master() + " " + node.state() + " " + node.slots())
            .toList();
    }

    private boolean isTroubled() {
        return timeline.now() < troubledUntil;
    }
}
