package io.github.locksim.internal.redisson;

import io.github.locksim.internal.time.Alarm;
import io.github.locksim.internal.time.Purpose;
import io.github.locksim.internal.time.Timeline;
import io.netty.util.HashedWheelTimer;
import io.netty.util.Timeout;
import io.netty.util.Timer;
import io.netty.util.TimerTask;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.lang.reflect.Field;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** Stands in for one client's timer wheel. */
final class Timers {
    private static final System.Logger LOG = System.getLogger(Timers.class.getName());
    private static final String RENEWALS = "org.redisson.renewal.";
    private static final ClassValue<Purpose> PURPOSES = new ClassValue<>() {
        @Override
        protected Purpose computeValue(Class<?> task) {
            return purposeOf(task.getName());
        }
    };

    private final Client client;
    private final HashedWheelTimer wheel;
    private final Timeline timeline;
    /** Tasks call back into users' code, which must not find itself on the test's thread. */
    private final ExecutorService thread = new ThreadPoolExecutor(0, 1, 1, TimeUnit.SECONDS,
        new LinkedBlockingQueue<>(), new DefaultThreadFactory("redisson-timer", true));
    private final Map<TimerTask, VirtualTimeout> renewals = new ConcurrentHashMap<>();

    Timers(Client client, HashedWheelTimer wheel) {
        this.client = client;
        this.wheel = wheel;
        timeline = client.time.timeline;
    }

    /** A lambda's or an anonymous class's name starts with that of the class which set the timer. */
    private static Purpose purposeOf(String task) {
        String origin = task.replaceFirst("^org\\.redisson\\.", "").replaceFirst("\\$.*", "");
        if (origin.equals("client.handler.PingConnectionHandler")) {
            return Purpose.PING;
        }
        if (origin.matches(".*\\.(Cluster|Sentinel|Replicated)ConnectionManager")) {
            return Purpose.SCAN;
        }
        if (origin.matches("(renewal|eviction)\\..*|MapWriteBehindTask|RedissonReliableTopic")) {
            return Purpose.BACKGROUND;
        }
        return origin.matches("(client|connection)\\.(?!ServiceManager).*") ? Purpose.PLUMBING : Purpose.WAIT;
    }

    Timeout set(TimerTask task, long delayMillis) {
        if (!task.getClass().getName().startsWith(RENEWALS)) {
            return new VirtualTimeout(task, delayMillis);
        }
        // Unlocking leaves the timer set, and each that is left would renew all later locks once more.
        return renewals.compute(task, (same, earlier) ->
            earlier != null && timeline.isPending(earlier.alarm) ? earlier : new VirtualTimeout(task, delayMillis));
    }

    /** Whether a lock's watchdog has ever come this way. */
    boolean hasSeenRenewal() {
        return !renewals.isEmpty();
    }

    /** Stops the real wheel and takes over its timers, to the second so that runs are alike. */
    void takeOver() {
        long second = TimeUnit.SECONDS.toNanos(1);
        for (Timeout timeout : wheel.stop()) {
            long left = read(wheel, "startTime") + read(timeout, "deadline") - System.nanoTime();
            set(timeout.task(), TimeUnit.SECONDS.toMillis(Math.floorDiv(left, second) + 1));
        }
    }

    private static long read(Object owner, String name) {
        try {
            Field field = owner.getClass().getDeclaredField(name);
            field.setAccessible(true);
            return field.getLong(owner);
        } catch (ReflectiveOperationException e) {
            throw Internals.unknown("its timer has no field " + name, e);
        }
    }

    private final class VirtualTimeout implements Timeout {
        private final TimerTask task;
        private final Alarm alarm;
        private volatile boolean isExpired;
        private volatile boolean isCancelled;

        VirtualTimeout(TimerTask task, long delayMillis) {
            this.task = task;
            alarm = timeline.set(delayMillis, PURPOSES.get(task.getClass()), client, this::expire);
        }

        private void expire() {
            isExpired = true;
            if (!client.isDead()) {
                client.time.participants.handOff(thread, this::run);
            }
        }

        private void run() {
            Clients.ofWheel(wheel);
            try {
                task.run(this);
            } catch (Exception e) {
                LOG.log(System.Logger.Level.WARNING, "A timer of " + client.name() + " threw", e);
            }
        }

        @Override
        public boolean cancel() {
            boolean wasPending = timeline.cancel(alarm);
            isCancelled |= wasPending;
            return wasPending;
        }

        @Override
        public boolean isExpired() {
            return isExpired;
        }

        @Override
        public boolean isCancelled() {
            return isCancelled;
        }

        @Override
        public TimerTask task() {
            return task;
        }

        @Override
        public Timer timer() {
            return wheel;
        }
    }
}
