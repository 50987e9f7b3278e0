package io.github.locksim.internal.redisson;

import io.github.locksim.internal.time.Wait;
import io.netty.util.HashedWheelTimer;
import io.netty.util.Timeout;
import io.netty.util.Timer;
import io.netty.util.TimerTask;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.redisson.misc.ReclosableLatch;

/**
 * What Redisson's rewritten classes call in place of the JDK and Netty. A method here replaces the one of
 * the same name; it takes the original's receiver and arguments, and then the calling object, or null.
 * For a client that is not attached, each does what the original does.
 */
public final class Hooks {
    private Hooks() {}

    @Replaces(value = System.class, in = Scope.OBJECTS)
    public static long currentTimeMillis(Object caller) {
        Client client = Clients.of(caller);
        return client == null ? System.currentTimeMillis() : client.time.timeline.now();
    }

    @Replaces(value = Instant.class, in = Scope.OBJECTS)
    public static Instant now(Object caller) {
        Client client = Clients.of(caller);
        return client == null ? Instant.now() : Instant.ofEpochMilli(client.time.timeline.now());
    }

    @Replaces(value = HashedWheelTimer.class, in = Scope.ALL)
    public static Timeout newTimeout(
        HashedWheelTimer wheel, TimerTask task, long delay, TimeUnit unit, Object caller) {
        return newTimeout((Timer) wheel, task, delay, unit, caller);
    }

    @Replaces(value = Timer.class, in = Scope.ALL)
    public static Timeout newTimeout(Timer wheel, TimerTask task, long delay, TimeUnit unit, Object caller) {
        Client client;
        // Attaching stops the wheel, which would lose a timer that is just being set.
        synchronized (wheel) {
            client = Clients.ofWheel(wheel);
            if (client == null) {
                return wheel.newTimeout(task, delay, unit);
            }
        }
        return client.timers.set(task, Client.pace(unit.toMillis(delay)));
    }

    @Replaces(value = ExecutorService.class, in = Scope.HANDLERS)
    public static void execute(ExecutorService executor, Runnable task, Object caller) {
        Client client = Clients.of(caller);
        if (client == null) {
            executor.execute(task);
        } else {
            client.time.participants.handOff(executor, task);
        }
    }

    @Replaces(value = Thread.class, in = Scope.WAITS)
    public static void sleep(long millis, Object caller) throws InterruptedException {
        Client client = Clients.of(caller);
        if (client == null) {
            Thread.sleep(millis);
        } else {
            client.hints.waiting(caller, Thread.currentThread().getId());
            client.time.await(client.newWait(millis));
        }
    }

    @Replaces(value = CompletableFuture.class, in = Scope.WAITS)
    public static Object get(CompletableFuture<?> future, Object caller)
        throws InterruptedException, ExecutionException {
        Client client = Clients.of(caller);
        if (client != null && !future.isDone()) {
            client.time.await(client.newWait(Wait.UNTIMED).until(future));
        }
        return future.get();
    }

    @Replaces(value = CompletableFuture.class, in = Scope.WAITS)
    public static Object get(CompletableFuture<?> future, long timeout, TimeUnit unit, Object caller)
        throws InterruptedException, ExecutionException, TimeoutException {
        Client client = Clients.of(caller);
        if (client == null || future.isDone() || timeout <= 0) {
            return future.get(timeout, unit);
        }
        client.time.await(client.newWait(unit.toMillis(timeout)).until(future));
        return future.get(0, unit);
    }

    @Replaces(value = CompletableFuture.class, in = Scope.WAITS)
    public static Object join(CompletableFuture<?> future, Object caller) {
        Client client = Clients.of(caller);
        if (client != null && !future.isDone()) {
            uninterruptibly(() -> client.time.await(client.newWait(Wait.UNTIMED).until(future)));
        }
        return future.join();
    }

    @Replaces(value = Semaphore.class, in = Scope.WAITS)
    public static boolean tryAcquire(Semaphore signal, long timeout, TimeUnit unit, Object caller)
        throws InterruptedException {
        Client client = Clients.of(caller);
        return client == null ? signal.tryAcquire(timeout, unit)
            : Signals.await(client, signal, signal::tryAcquire, Math.max(0, unit.toMillis(timeout)));
    }

    @Replaces(value = Semaphore.class, in = Scope.WAITS)
    public static void acquire(Semaphore signal, Object caller) throws InterruptedException {
        Client client = Clients.of(caller);
        if (client == null) {
            signal.acquire();
        } else {
            Signals.await(client, signal, signal::tryAcquire, Wait.UNTIMED);
        }
    }

    @Replaces(value = Semaphore.class, in = Scope.WAITS)
    public static void acquireUninterruptibly(Semaphore signal, Object caller) {
        uninterruptibly(() -> acquire(signal, caller));
    }

    @Replaces(value = Semaphore.class, in = Scope.ALL)
    public static void release(Semaphore signal, Object caller) {
        release(signal, 1, caller);
    }

    @Replaces(value = Semaphore.class, in = Scope.ALL)
    public static void release(Semaphore signal, int permits, Object caller) {
        signal.release(permits);
        Signals.changed(signal);
    }

    @Replaces(value = Semaphore.class, in = Scope.ALL)
    public static int getQueueLength(Semaphore signal, Object caller) {
        return signal.getQueueLength() + Signals.countWaiters(signal);
    }

    @Replaces(value = ReclosableLatch.class, in = Scope.WAITS)
    public static void await(ReclosableLatch signal, Object caller) throws InterruptedException {
        Client client = Clients.of(caller);
        if (client == null) {
            signal.await();
        } else {
            Signals.await(client, signal, signal::isOpened, Wait.UNTIMED);
        }
    }

    @Replaces(value = ReclosableLatch.class, in = Scope.WAITS)
    public static boolean await(ReclosableLatch signal, long timeout, TimeUnit unit, Object caller)
        throws InterruptedException {
        Client client = Clients.of(caller);
        return client == null ? signal.await(timeout, unit)
            : Signals.await(client, signal, signal::isOpened, Math.max(0, unit.toMillis(timeout)));
    }

    @Replaces(value = ReclosableLatch.class, in = Scope.ALL)
    public static void open(ReclosableLatch signal, Object caller) {
        signal.open();
        Signals.changed(signal);
    }

    private interface Blocking {
        void run() throws InterruptedException;
    }

    private static void uninterruptibly(Blocking call) {
        try {
            call.run();
        } catch (InterruptedException e) {
            try {
                uninterruptibly(call);
            } finally {
                Thread.currentThread().interrupt();
            }
        }
    }
}
