package locksim.observer;

import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.redisson.api.RLock;
import org.redisson.api.RReadWriteLock;
import org.redisson.api.RedissonClient;

/** Redisson's exclusive locks. They are made by reflection, since older releases lack some. */
enum Kind {
    PLAIN("plain", "getLock"),
    SPIN("spin", "getSpinLock"),
    FAIR("fair", "getFairLock"),
    FENCED("fenced", "getFencedLock"),
    WRITE("read-write", "getReadWriteLock"),
    FASTER_MULTI("multi", "getMultiLock", Collection.class),
    NON_REENTRANT("plain", "getNonReentrantLock"),
    NON_REENTRANT_FAIR("fair", "getNonReentrantFairLock");

    /** What {@code LOCKS} calls it. */
    final String label;
    private final String getter;
    private final Class<?>[] parameters;

    Kind(String label, String getter, Class<?>... afterTheName) {
        this.label = label;
        this.getter = getter;
        parameters = Stream.concat(Stream.of(String.class), Stream.of(afterTheName)).toArray(Class[]::new);
    }

    static Stream<Kind> available() {
        return Stream.of(values()).filter(Kind::isAvailable);
    }

    boolean isAvailable() {
        return Stream.of(RedissonClient.class.getMethods()).anyMatch(method ->
            method.getName().equals(getter) && Arrays.equals(method.getParameterTypes(), parameters));
    }

    boolean isReentrant() {
        return this != NON_REENTRANT && this != NON_REENTRANT_FAIR;
    }

    RLock of(RedissonClient client) throws ReflectiveOperationException {
        Object[] arguments = Arrays.copyOf(new Object[] {Fixture.KEY, List.of("member")}, parameters.length);
        Object lock = RedissonClient.class.getMethod(getter, parameters).invoke(client, arguments);
        return lock instanceof RReadWriteLock pair ? pair.writeLock() : (RLock) lock;
    }
}
