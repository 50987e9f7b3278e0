package io.github.locksim.internal.redisson;

import io.github.locksim.internal.time.Wait;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BooleanSupplier;

/** The threads that wait on the semaphores and latches which Redisson opens when a message arrives. */
final class Signals {
    private record Waiter(Object signal, BooleanSupplier attempt, Wait handle) {}

    /** In order of arrival, which is the order in which a semaphore would wake them. */
    private static final List<Waiter> WAITERS = new CopyOnWriteArrayList<>();

    private Signals() {}

    static boolean await(Client client, Object signal, BooleanSupplier attempt, long timeoutMillis)
        throws InterruptedException {
        if (Thread.interrupted()) {
            throw new InterruptedException();
        }
        Waiter waiter = new Waiter(signal, attempt, client.newWait(timeoutMillis));
        WAITERS.add(waiter);
        try {
            waiter.handle().offer(attempt);
            return client.time.await(waiter.handle());
        } finally {
            WAITERS.remove(waiter);
        }
    }

    static void changed(Object signal) {
        for (Waiter waiter : WAITERS) {
            if (waiter.signal() == signal) {
                waiter.handle().offer(waiter.attempt());
            }
        }
    }

    static int countWaiters(Object signal) {
        return (int) WAITERS.stream().filter(waiter -> waiter.signal() == signal).count();
    }
}
