package io.github.locksim.internal.redisson;

import static net.bytebuddy.matcher.ElementMatchers.isAbstract;
import static net.bytebuddy.matcher.ElementMatchers.isPublic;
import static net.bytebuddy.matcher.ElementMatchers.isStatic;
import static net.bytebuddy.matcher.ElementMatchers.nameMatches;
import static net.bytebuddy.matcher.ElementMatchers.named;
import static net.bytebuddy.matcher.ElementMatchers.not;
import static net.bytebuddy.matcher.ElementMatchers.takesArguments;

import java.util.List;
import java.util.function.Consumer;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.asm.Advice;
import net.bytebuddy.description.method.MethodDescription;
import net.bytebuddy.dynamic.ClassFileLocator;
import net.bytebuddy.dynamic.DynamicType;
import net.bytebuddy.dynamic.scaffold.TypeValidation;
import net.bytebuddy.matcher.ElementMatcher;
import net.bytebuddy.pool.TypePool;

/** Makes the methods of locks call {@link Notices}. */
final class Advices {
    private record Site(String name, Advice advice, ElementMatcher<MethodDescription> methods) {}

    private static final String SERVICES = Scope.ROOT + "connection/ServiceManager";
    private static final ByteBuddy BYTE_BUDDY = new ByteBuddy().with(TypeValidation.DISABLED);
    private static final List<Site> LOCK_SITES = List.of(
        new Site("lockMethodEntered", Advice.to(LockMethod.class),
            isPublic().and(nameMatches("(lock|tryLock|unlock|forceUnlock).*"))),
        new Site("waiting", Advice.to(Subscription.class), named("subscribe").and(takesArguments(long.class))),
        new Site("renewing", Advice.to(Renewal.class),
            named("scheduleExpirationRenewal").and(takesArguments(long.class))));
    private static final List<Site> SERVICE_SITES =
        List.of(new Site("shuttingDown", Advice.to(Shutdown.class), named("close")));

    private Advices() {}

    /** Tells {@code onCall} the name of each notice that the class now gives. */
    static byte[] apply(String className, byte[] bytes, ClassLoader loader, Consumer<String> onCall) {
        if (!Scope.LOCKS.covers(className) && !className.equals(SERVICES)) {
            return bytes;
        }
        String name = className.replace('/', '.');
        ClassFileLocator locator = new ClassFileLocator.Compound(
            ClassFileLocator.Simple.of(name, bytes), ClassFileLocator.ForClassLoader.of(loader));
        var type = TypePool.Default.WithLazyResolution.of(locator).describe(name).resolve();
        DynamicType.Builder<?> builder = BYTE_BUDDY.decorate(type, locator);
        for (Site site : className.equals(SERVICES) ? SERVICE_SITES : LOCK_SITES) {
            var methods = not(isAbstract().or(isStatic())).and(site.methods());
            if (!type.getDeclaredMethods().filter(methods).isEmpty()) {
                builder = builder.visit(site.advice().on(methods));
                onCall.accept(site.name());
            }
        }
        return builder.make().getBytes();
    }

    private static final class LockMethod {
        @Advice.OnMethodEnter
        static Runnable enter(
            @Advice.This Object lock, @Advice.Origin("#m") String method, @Advice.AllArguments Object[] arguments) {
            return Notices.lockMethodEntered(lock, method, arguments);
        }

        @Advice.OnMethodExit(onThrowable = Throwable.class)
        static void exit(@Advice.Enter Runnable leave) {
            if (leave != null) {
                leave.run();
            }
        }
    }

    /** A caller subscribes once it has found the lock taken. */
    private static final class Subscription {
        @Advice.OnMethodEnter
        static void enter(@Advice.This Object lock, @Advice.Argument(0) long threadId) {
            Notices.waiting(lock, threadId);
        }
    }

    private static final class Renewal {
        @Advice.OnMethodEnter
        static void enter(@Advice.This Object lock, @Advice.Argument(0) long threadId) {
            Notices.renewing(lock, threadId);
        }
    }

    private static final class Shutdown {
        @Advice.OnMethodEnter
        static void enter(@Advice.This Object services) {
            Notices.shuttingDown(services);
        }
    }
}
