package io.github.locksim.internal.redisson;

import io.github.locksim.LockSimException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.redisson.Redisson;

/** What the harness relies on inside Redisson. A release that differs is refused, not half driven. */
final class Internals {
    /** Each class with the hooks that it must end up calling. */
    private static final Map<String, List<String>> EXPECTED = new TreeMap<>(Map.ofEntries(
        Map.entry("RedissonBaseLock", List.of("lockMethodEntered", "renewing")),
        Map.entry("RedissonLock", List.of("lockMethodEntered", "waiting", "currentTimeMillis", "tryAcquire")),
        Map.entry("RedissonFairLock", List.of("waiting", "currentTimeMillis")),
        Map.entry("RedissonSpinLock", List.of("sleep")),
        Map.entry("client/handler/CommandDecoder", List.of("working")),
        Map.entry("client/handler/CommandEncoder", List.of("working")),
        Map.entry("client/handler/CommandPubSubDecoder", List.of("execute")),
        Map.entry("client/handler/ConnectionWatchdog", List.of("newTimeout")),
        Map.entry("client/handler/PingConnectionHandler", List.of("newTimeout")),
        Map.entry("command/CommandAsyncService", List.of("get")),
        Map.entry("connection/ServiceManager", List.of("newTimeout", "shuttingDown")),
        Map.entry("pubsub/LockPubSub", List.of("release")),
        Map.entry("renewal/RenewalTask", List.of())));

    private Internals() {}

    /** Loads them, too. */
    static void requireClasses(ClassLoader loader) {
        for (String name : EXPECTED.keySet()) {
            try {
                Class.forName((Scope.ROOT + name).replace('/', '.'), false, loader);
            } catch (ClassNotFoundException e) {
                throw unknown("it has no class " + name, e);
            }
        }
    }

    static void requireCalls(Set<String> madeCalls) {
        EXPECTED.forEach((name, hooks) -> {
            for (String hook : hooks) {
                if (!madeCalls.contains(name + " " + hook)) {
                    throw unknown(name + " has no place for the hook " + hook, null);
                }
            }
        });
    }

    static LockSimException unknown(String difference, Throwable cause) {
        String version = Redisson.class.getPackage().getImplementationVersion();
        return new LockSimException("locksim does not know the internals of Redisson " + version + ": "
            + difference + ". It cannot put this release on virtual time. It is tested with 3.52.0 and 4.8.0.",
            cause);
    }
}
