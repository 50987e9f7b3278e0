package io.github.locksim.internal.redisson;

import io.github.locksim.internal.server.Control;
import io.github.locksim.internal.time.LockCall;
import io.github.locksim.internal.time.Participant;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.redisson.RedissonBaseLock;

/** Tells the server what one client's traffic does not show: who calls from where, and who waits. */
final class Hints {
    private static final Pattern LIBRARY = Pattern.compile(
        "(org\\.(redisson|junit|assertj)|io\\.(netty|reactivex)|java|jdk|reactor)\\..*"
            + "|io\\.github\\.locksim\\.(internal\\..*|[^.]*)");

    private final Client client;
    private final Control control;
    private final String clientId;
    private volatile boolean hasRenewed;
    private volatile boolean hasDied;

    private static final class Call implements LockCall {
        final RedissonBaseLock lock;
        /** A duration or {@code forever}; null for a call that does not block its thread on the lock. */
        final String patience;
        volatile boolean isWaiting;

        Call(RedissonBaseLock lock, String patience) {
            this.lock = lock;
            this.patience = patience;
        }

        @Override
        public String lockName() {
            return lock.getRawName();
        }

        @Override
        public boolean waitsForever() {
            return isWaiting && patience.equals("forever");
        }
    }

    Hints(Client client, Control control, String clientId) {
        this.client = client;
        this.control = control;
        this.clientId = clientId;
    }

    /** Returns what to run when the method ends; null if the call is part of another. */
    Runnable enter(Object caller, String method, Object[] arguments) {
        Participant self = client.time.participants.find(Thread.currentThread().getId());
        if (!(caller instanceof RedissonBaseLock lock) || self != null && self.call() != null) {
            return null;
        }
        boolean namesThread = arguments.length > 0 && arguments[arguments.length - 1] instanceof Long;
        long threadId = namesThread ? (Long) arguments[arguments.length - 1] : Thread.currentThread().getId();
        introduce(threadId);
        if (self == null) {
            return null;
        }
        Call call = new Call(lock, patience(method, arguments));
        self.setCall(call);
        return () -> {
            self.setCall(null);
            if (call.isWaiting) {
                tell(threadId, "STOPS");
            }
        };
    }

    private void introduce(long threadId) {
        if (threadId == Thread.currentThread().getId()) {
            tell(threadId, "NAME", client.name() + "/" + Thread.currentThread().getName());
        }
        sourceLine().ifPresent(line -> tell(threadId, "AT", line));
    }

    private static Optional<String> sourceLine() {
        return StackWalker.getInstance()
            .walk(frames -> frames.filter(frame -> !LIBRARY.matcher(frame.getClassName()).matches()).findFirst())
            .map(frame -> frame.getFileName() + ":" + frame.getLineNumber());
    }

    private static String patience(String method, Object[] arguments) {
        if (method.endsWith("Async")) {
            return null;
        }
        if (method.startsWith("lock")) {
            return "forever";
        }
        boolean isTimed = arguments.length > 1 && arguments[0] instanceof Long;
        if (!isTimed || !(arguments[arguments.length - 1] instanceof TimeUnit unit)) {
            return null;
        }
        long millis = unit.toMillis((Long) arguments[0]);
        return millis < 0 || millis > TimeUnit.DAYS.toMillis(365) ? "forever" : millis + "ms";
    }

    void waiting(Object lock, long threadId) {
        Participant waiter = client.time.participants.find(threadId);
        if (waiter != null && waiter.call() instanceof Call call
            && call.lock == lock && call.patience != null && !call.isWaiting) {
            call.isWaiting = true;
            tell(threadId, "WAITS", call.lockName(), call.patience);
        }
    }

    void renewing(Object caller, long threadId) {
        if (caller instanceof RedissonBaseLock lock) {
            hasRenewed = true;
            tell(threadId, "RENEWS", lock.getRawName());
        }
    }

    boolean hasRenewed() {
        return hasRenewed;
    }

    void died() {
        if (!hasDied) {
            hasDied = true;
            control.act("TELL", clientId, "DIED");
        }
    }

    /** For when the server is about to end, or already has. */
    void mute() {
        hasDied = true;
    }

    private void tell(long threadId, String... hint) {
        if (!hasDied) {
            control.act(Stream.concat(Stream.of("TELL", clientId + ":" + threadId), Stream.of(hint))
                .toArray(String[]::new));
        }
    }
}
