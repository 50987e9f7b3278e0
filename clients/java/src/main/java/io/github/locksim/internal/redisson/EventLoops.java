package io.github.locksim.internal.redisson;

import io.github.locksim.internal.time.Stillness;
import io.netty.channel.EventLoopGroup;
import io.netty.util.concurrent.EventExecutor;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** The Netty threads of one client. */
final class EventLoops {
    private static final class Tally {
        boolean isEventLoop;
        long work;
    }

    private static final ThreadLocal<Tally> TALLY = ThreadLocal.withInitial(Tally::new);
    /** A loop that takes longer than this is blocked in a listener, or has been shut down. */
    private static final long PATIENCE_NANOS = TimeUnit.SECONDS.toNanos(2);

    final EventLoopGroup group;
    private volatile CompletableFuture<Void> pause;

    EventLoops(EventLoopGroup group) {
        this.group = group;
        onEach(loop -> loop.complete(0L));
    }

    static void noteWork() {
        TALLY.get().work++;
    }

    static boolean isOwnThread() {
        return TALLY.get().isEventLoop;
    }

    /** Has each loop read its sockets and run its tasks; sums up the work that they have ever done. */
    long catchUp() {
        // A task that is scheduled from a task runs only after the loop has polled its sockets again.
        return onEach(visit -> visit.loop.schedule(() -> visit.complete(TALLY.get().work), 0, TimeUnit.SECONDS));
    }

    void pause() {
        CompletableFuture<Void> resumed = new CompletableFuture<>();
        pause = resumed;
        onEach(visit -> {
            visit.complete(0L);
            resumed.join();
        });
    }

    void resume() {
        CompletableFuture<Void> resumed = pause;
        pause = null;
        if (resumed != null) {
            resumed.complete(null);
        }
    }

    boolean isPaused() {
        return pause != null;
    }

    private static final class Visit extends CompletableFuture<Long> {
        final EventExecutor loop;

        Visit(EventExecutor loop) {
            this.loop = loop;
        }
    }

    private long onEach(Consumer<Visit> task) {
        List<Visit> visits = new ArrayList<>();
        try {
            for (EventExecutor loop : group) {
                Visit visit = new Visit(loop);
                visits.add(visit);
                loop.execute(() -> {
                    TALLY.get().isEventLoop = true;
                    task.accept(visit);
                });
            }
        } catch (RejectedExecutionException shuttingDown) {
            return Stillness.BUSY;
        }
        boolean isDone = await(CompletableFuture.allOf(visits.toArray(Visit[]::new)));
        return isDone ? visits.stream().mapToLong(Visit::join).sum() : Stillness.BUSY;
    }

    /** Leaves an interrupt for the code that the thread is about to go back to. */
    private boolean await(CompletableFuture<Void> visits) {
        Thread self = Thread.currentThread();
        visits.thenRun(() -> LockSupport.unpark(self));
        long start = System.nanoTime();
        while (!visits.isDone() && !group.isShuttingDown() && System.nanoTime() - start < PATIENCE_NANOS) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        }
        return visits.isDone();
    }
}
