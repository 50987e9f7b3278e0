package io.github.locksim.internal.time;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** One thread's wait. Unlike a parked thread's state, it is known to be over the moment that it is. */
public final class Wait {
    public static final long UNTIMED = -1;

    final Member client;
    final long timeoutMillis;
    /** The thread whose progress is awaited: the waiting one, or one that it joins. */
    final Thread subject;
    private final CountDownLatch ended = new CountDownLatch(1);
    private boolean hasSucceeded;
    private Throwable failure;

    /** The client is null for the harness's own waits. */
    public Wait(Member client, long timeoutMillis, Thread subject) {
        this.client = client;
        this.timeoutMillis = timeoutMillis;
        this.subject = subject;
    }

    /** Succeeds when the future is done, in whatever way. */
    public Wait until(CompletableFuture<?> future) {
        future.whenComplete((value, error) -> offer(() -> true));
        return this;
    }

    /** Ends it in success if {@code attempt} succeeds, which is not made when it is already over. */
    public synchronized void offer(BooleanSupplier attempt) {
        if (!isOver() && attempt.getAsBoolean()) {
            hasSucceeded = true;
            ended.countDown();
        }
    }

    /** Ends it without success; the waiting thread throws {@code cause} unless that is null. */
    synchronized boolean abandon(Throwable cause) {
        if (isOver()) {
            return false;
        }
        failure = cause;
        ended.countDown();
        return true;
    }

    boolean isOver() {
        return ended.getCount() == 0;
    }

    void block() throws InterruptedException {
        ended.await();
    }

    boolean endsWithin(long realMillis) throws InterruptedException {
        return ended.await(realMillis, TimeUnit.MILLISECONDS);
    }

    synchronized boolean outcome() {
        if (failure instanceof Error error) {
            throw error;
        }
        if (failure instanceof RuntimeException exception) {
            throw exception;
        }
        return hasSucceeded;
    }
}
