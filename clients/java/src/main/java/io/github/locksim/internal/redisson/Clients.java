package io.github.locksim.internal.redisson;

import io.netty.util.Timer;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import org.redisson.RedissonMultiLock;
import org.redisson.client.RedisClientConfig;
import org.redisson.command.CommandAsyncExecutor;
import org.redisson.connection.ConnectionManager;
import org.redisson.connection.ServiceManager;

/** Finds the attached client that a piece of Redisson belongs to, across all simulations in the JVM. */
final class Clients {
    private static final Map<Timer, Client> BY_WHEEL = new ConcurrentHashMap<>();
    /** The wheel that this thread met last, for code that holds no reference to its client. */
    private static final ThreadLocal<Timer> LAST_WHEEL = new ThreadLocal<>();
    private static final List<Class<?>> LINK_TYPES = List.of(
        ServiceManager.class, CommandAsyncExecutor.class, ConnectionManager.class, RedisClientConfig.class);
    private static final ClassValue<Optional<Field>> LINKS = new ClassValue<>() {
        @Override
        protected Optional<Field> computeValue(Class<?> type) {
            for (Field field : type.getDeclaredFields()) {
                if (isLink(field)) {
                    field.setAccessible(true);
                    return Optional.of(field);
                }
            }
            return type.getSuperclass() == null ? Optional.empty() : get(type.getSuperclass());
        }
    };

    private Clients() {}

    static void add(Timer wheel, Client client) {
        synchronized (wheel) {
            BY_WHEEL.put(wheel, client);
        }
    }

    static void remove(Timer wheel) {
        BY_WHEEL.remove(wheel);
    }

    static boolean isAttached(Timer wheel) {
        return BY_WHEEL.containsKey(wheel);
    }

    /** Null if the caller's client is not attached. Otherwise the calling thread now takes part. */
    static Client of(Object caller) {
        if (BY_WHEEL.isEmpty()) {
            return null;
        }
        Timer wheel = wheelOf(caller);
        return ofWheel(wheel == null ? LAST_WHEEL.get() : wheel);
    }

    static Client ofWheel(Timer wheel) {
        LAST_WHEEL.set(wheel);
        Client client = wheel == null ? null : BY_WHEEL.get(wheel);
        if (client != null && !EventLoops.isOwnThread()) {
            client.time.participants.join();
        }
        return client;
    }

    private static Timer wheelOf(Object part) {
        if (part instanceof ServiceManager services) {
            return services.getTimer();
        }
        if (part instanceof ConnectionManager connections) {
            return wheelOf(connections.getServiceManager());
        }
        if (part instanceof RedisClientConfig config) {
            return config.getTimer();
        }
        if (part instanceof List<?> locks) {
            return locks.isEmpty() ? null : wheelOf(locks.get(0));
        }
        return part == null ? null : LINKS.get(part.getClass()).map(link -> wheelOf(read(link, part))).orElse(null);
    }

    private static boolean isLink(Field field) {
        Class<?> owner = field.getDeclaringClass();
        if (Modifier.isStatic(field.getModifiers()) || !owner.getName().startsWith("org.redisson.")) {
            return false;
        }
        return field.getName().equals("this$0")
            || owner == RedissonMultiLock.class && field.getType() == List.class
            || LINK_TYPES.stream().anyMatch(type -> type.isAssignableFrom(field.getType()));
    }

    private static Object read(Field link, Object part) {
        try {
            return link.get(part);
        } catch (IllegalAccessException e) {
            throw new IllegalStateException(e);
        }
    }
}
