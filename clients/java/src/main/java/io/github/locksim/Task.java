package io.github.locksim;

import io.github.locksim.internal.time.VirtualTime;
import io.github.locksim.internal.time.Wait;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;

/** Code on a thread of its own, which to Redisson is another owner. See {@link LockSim#spawn(Body)}. */
public final class Task<T> {
    /** Code that returns nothing. */
    @FunctionalInterface
    public interface Body {
        void run() throws Exception;
    }

    private final VirtualTime time;
    private final CompletableFuture<Void> ended = new CompletableFuture<>();
    private volatile Thread thread;
    private T result;
    private Throwable failure;
    private volatile boolean isJoined;

    Task(VirtualTime time, String name, Callable<T> body) {
        this.time = time;
        time.participants.handOff(work -> start(name, work), () -> {
            try {
                result = body.call();
            } catch (Throwable thrown) {
                failure = thrown;
            }
            ended.complete(null);
        });
    }

    private void start(String name, Runnable work) {
        thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
    }

    /** Waits for it, advancing the clock if need be. Returns what it returned, or throws what it threw. */
    public T join() throws Exception {
        time.await(new Wait(null, Wait.UNTIMED, thread).until(ended));
        isJoined = true;
        if (failure instanceof Exception exception) {
            throw exception;
        }
        if (failure instanceof Error error) {
            throw error;
        }
        return result;
    }

    /** Whether it has ended, once all that could happen without time passing has. */
    public boolean isDone() {
        time.driver.settle();
        return ended.isDone();
    }

    /** Interrupts its thread, and returns once that has reacted. */
    public void interrupt() {
        thread.interrupt();
        time.driver.settle();
    }

    /** The number after the colon in the names of the lock owners that it acts as. */
    public long threadId() {
        return thread.getId();
    }

    /** What it threw, if nobody has been told. */
    Optional<Throwable> unseenFailure() {
        return ended.isDone() && !isJoined ? Optional.ofNullable(failure) : Optional.empty();
    }

    void discard() {
        thread.interrupt();
    }
}
