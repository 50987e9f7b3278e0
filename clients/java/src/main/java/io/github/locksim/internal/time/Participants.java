package io.github.locksim.internal.time;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/** The threads that use attached clients, and whether they are all at rest. */
public final class Participants {
    private static final ThreadMXBean JVM = ManagementFactory.getThreadMXBean();

    private final Map<Long, Participant> byId = new ConcurrentHashMap<>();
    /** Work that is under way although no participant may be seen to run. */
    private final AtomicInteger errands = new AtomicInteger();
    private final AtomicLong appearances = new AtomicLong();

    Participants() {}

    /** Counts the calling thread in. */
    public Participant join() {
        appearances.incrementAndGet();
        Participant self = byId.computeIfAbsent(Thread.currentThread().getId(), id -> new Participant());
        self.isIdle = false;
        return self;
    }

    /** Null if that thread takes no part. */
    public Participant find(long threadId) {
        return byId.get(threadId);
    }

    Collection<Participant> all() {
        return byId.values();
    }

    /** Runs a task elsewhere. Nothing is at rest from now until it ends or parks. */
    public void handOff(Executor executor, Runnable task) {
        errands.incrementAndGet();
        try {
            executor.execute(() -> {
                Participant self = join();
                errands.decrementAndGet();
                try {
                    task.run();
                } finally {
                    self.isIdle = true;
                }
            });
        } catch (RuntimeException refused) {
            errands.decrementAndGet();
            throw refused;
        }
    }

    /** Does work that parks on something that the harness cannot see. */
    public <T> T runErrand(Supplier<T> work) {
        errands.incrementAndGet();
        try {
            return work.get();
        } finally {
            appearances.incrementAndGet();
            errands.decrementAndGet();
        }
    }

    boolean hasErrands() {
        return errands.get() > 0;
    }

    /**
     * Looks at all but the calling thread.
     *
     * @return a number that stays the same while none of them runs, or {@link Stillness#BUSY}
     */
    long stamp(boolean sleepersAreBusy) {
        long stamp = appearances.get();
        if (hasErrands()) {
            return Stillness.BUSY;
        }
        byId.values().removeIf(participant -> !participant.thread.isAlive());
        for (Participant other : byId.values()) {
            long own = other.thread == Thread.currentThread() ? 0 : stampOf(other, sleepersAreBusy);
            if (own == Stillness.BUSY) {
                return Stillness.BUSY;
            }
            stamp += own;
        }
        return stamp;
    }

    private long stampOf(Participant other, boolean sleepersAreBusy) {
        if (other.isIdle) {
            return 0;
        }
        Wait wait = other.wait;
        if (wait != null) {
            return wait.isOver() || other.thread.isInterrupted() || !other.isParked() ? Stillness.BUSY : 0;
        }
        boolean isAtRest = other.isParked() && !other.awaitsProcessor() && !isBehindOutsider(other)
            && !(sleepersAreBusy && other.followsRealTime()) && other.isParked();
        return isAtRest ? Math.max(0, JVM.getThreadCpuTime(other.thread.getId())) : Stillness.BUSY;
    }

    /** Such as a class loader's lock: whoever holds it will soon let go, unseen. */
    private boolean isBehindOutsider(Participant other) {
        ThreadInfo info = JVM.getThreadInfo(other.thread.getId());
        long holder = info == null ? -1 : info.getLockOwnerId();
        if (holder == -1) {
            return other.thread.getState() == Thread.State.BLOCKED;
        }
        return holder != Thread.currentThread().getId() && !byId.containsKey(holder);
    }

    /** Whether another thread is parked on something that the harness does not control. */
    boolean hasUnseenWaits() {
        return byId.values().stream()
            .anyMatch(other -> other.thread != Thread.currentThread() && !other.isIdle && other.wait == null);
    }
}
