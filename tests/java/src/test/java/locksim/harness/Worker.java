package locksim.harness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;

/** A call on a thread of its own, which makes it a lock owner of its own. */
public final class Worker<T> {
    /** Where Redisson parks a thread until a message comes. A spin lock sleeps instead. */
    private static final Set<String> PARKING_PLACES =
        Set.of("java.util.concurrent.Semaphore", "org.redisson.misc.ReclosableLatch");

    private final FutureTask<T> task;
    private final Thread thread;

    private Worker(Callable<T> call) {
        task = new FutureTask<>(call);
        thread = new Thread(task);
        thread.setDaemon(true);
    }

    public static <T> Worker<T> start(Callable<T> call) {
        Worker<T> worker = new Worker<>(call);
        worker.thread.start();
        return worker;
    }

    /** Returns once the call has been refused and has gone to sleep, so that only a wake-up can end it. */
    public static <T> Worker<T> blockedIn(Callable<T> call) throws Exception {
        Worker<T> worker = start(call);
        Conditions.await("the call blocks").until(() -> worker.task.isDone() || worker.isParked());
        if (worker.task.isDone()) {
            throw new AssertionError("The call did not block, and returned " + worker.result());
        }
        return worker;
    }

    /** A worker that waits for {@code lock}, runs {@code work} under it and unlocks. */
    public static <T> Worker<T> blockedOn(Lock lock, Callable<T> work) throws Exception {
        return blockedIn(() -> holding(lock, work));
    }

    public static <T> T holding(Lock lock, Callable<T> work) throws Exception {
        lock.lock();
        try {
            return work.call();
        } finally {
            lock.unlock();
        }
    }

    public T result() throws Exception {
        return task.get(Conditions.PATIENCE.toMillis(), TimeUnit.MILLISECONDS);
    }

    public void assertStillWaiting() {
        assertThat(task).isNotDone();
    }

    public void interrupt() {
        thread.interrupt();
    }

    private boolean isParked() {
        return Arrays.stream(thread.getStackTrace()).anyMatch(frame ->
            PARKING_PLACES.contains(frame.getClassName()) || frame.getMethodName().equals("sleep"));
    }
}
