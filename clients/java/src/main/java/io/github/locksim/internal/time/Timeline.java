package io.github.locksim.internal.time;

import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.LongUnaryOperator;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The clients' side of virtual time: what the clock shows, and their timers. */
public final class Timeline {
    /** Clients write "never" as a huge delay. */
    private static final long NEVER_MILLIS = TimeUnit.DAYS.toMillis(100 * 365);
    private static final Comparator<Alarm> SOONEST =
        Comparator.comparingLong(Alarm::deadline).thenComparingLong(Alarm::order);

    private final Map<Purpose, NavigableSet<Alarm>> alarms = new EnumMap<>(Purpose.class);
    private long now;
    private long lastOrder;

    Timeline(long now) {
        this.now = now;
        for (Purpose purpose : Purpose.values()) {
            alarms.put(purpose, new TreeSet<>(SOONEST));
        }
    }

    public synchronized long now() {
        return now;
    }

    /**
     * Lets {@code move} take the server's clock from the present time to a new one. Nobody reads the
     * clock meanwhile, or a reply sent at the new time could be handled at the old.
     */
    synchronized void follow(LongUnaryOperator move) {
        now = move.applyAsLong(now);
    }

    /** The delay is at least a millisecond, so that a loop of timers cannot stop time. */
    public synchronized Alarm set(long delayMillis, Purpose purpose, Member owner, Runnable action) {
        long delay = Math.max(1, Math.min(delayMillis, NEVER_MILLIS));
        long realDeadline = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(delay);
        Alarm alarm = new Alarm(now + delay, ++lastOrder, realDeadline, purpose, owner, action);
        if (delay < NEVER_MILLIS) {
            alarms.get(purpose).add(alarm);
        }
        return alarm;
    }

    /** Tells whether it was still to come. */
    public synchronized boolean cancel(Alarm alarm) {
        return alarms.get(alarm.purpose()).remove(alarm);
    }

    public synchronized void cancelAll(Member owner) {
        alarms.values().forEach(queue -> queue.removeIf(alarm -> alarm.owner() == owner));
    }

    public synchronized boolean isPending(Alarm alarm) {
        return alarms.get(alarm.purpose()).contains(alarm);
    }

    synchronized Optional<Alarm> next(Set<Purpose> purposes) {
        return purposes.stream().flatMap(purpose -> running(purpose).findFirst().stream()).min(SOONEST);
    }

    synchronized List<Alarm> select(Purpose purpose, Predicate<Alarm> filter) {
        return running(purpose).filter(filter).toList();
    }

    private Stream<Alarm> running(Purpose purpose) {
        return alarms.get(purpose).stream().filter(alarm -> !alarm.isOnHold());
    }

    /** Runs it now, unless it has run or was cancelled. */
    void fire(Alarm alarm) {
        if (cancel(alarm)) {
            alarm.action().run();
        }
    }
}
