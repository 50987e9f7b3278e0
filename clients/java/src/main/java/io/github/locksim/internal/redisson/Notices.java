package io.github.locksim.internal.redisson;

import java.util.function.Consumer;

/** What Redisson's rewritten classes call to say what they are doing. */
public final class Notices {
    private Notices() {}

    public static void working() {
        EventLoops.noteWork();
    }

    /** Returns what to run when the method ends, or null. */
    public static Runnable lockMethodEntered(Object lock, String method, Object[] arguments) {
        Client client = Clients.of(lock);
        return client == null ? null : client.hints.enter(lock, method, arguments);
    }

    public static void waiting(Object lock, long threadId) {
        ifAttached(lock, client -> client.hints.waiting(lock, threadId));
    }

    public static void renewing(Object lock, long threadId) {
        ifAttached(lock, client -> client.hints.renewing(lock, threadId));
    }

    public static void shuttingDown(Object services) {
        ifAttached(services, client -> client.hints.died());
    }

    private static void ifAttached(Object caller, Consumer<Client> action) {
        Client client = Clients.of(caller);
        if (client != null) {
            action.accept(client);
        }
    }
}
