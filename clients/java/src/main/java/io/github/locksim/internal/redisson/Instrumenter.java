package io.github.locksim.internal.redisson;

import io.github.locksim.LockSimException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.instrument.UnmodifiableClassException;
import java.security.ProtectionDomain;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import net.bytebuddy.agent.ByteBuddyAgent;
import org.redisson.Redisson;

/** Rewrites Redisson's classes in this JVM, those already loaded and those to come. */
public final class Instrumenter implements ClassFileTransformer {
    private static final ClassLoader LOADER = Redisson.class.getClassLoader();
    private static final Instrumenter INSTANCE = new Instrumenter();

    private final Set<String> madeCalls = ConcurrentHashMap.newKeySet();
    /** The JVM swallows what a transformer throws, and carries on with the class as it was. */
    private volatile LockSimException failure;
    private boolean isInstalled;

    private Instrumenter() {}

    /** Does it once for the JVM. Throws if this Redisson cannot be put on virtual time. */
    public static void install() {
        INSTANCE.installOnce();
        requireIntact();
    }

    /** Throws if a class has been loaded that could not be rewritten. */
    public static void requireIntact() {
        LockSimException failure = INSTANCE.failure;
        if (failure != null) {
            throw new LockSimException(failure.getMessage(), failure.getCause());
        }
    }

    private synchronized void installOnce() {
        if (isInstalled) {
            return;
        }
        isInstalled = true;
        try {
            Internals.requireClasses(LOADER);
            rewriteAll();
            Internals.requireCalls(madeCalls);
        } catch (LockSimException e) {
            failure = e;
        } catch (ReflectiveOperationException | UnmodifiableClassException | RuntimeException | LinkageError e) {
            failure = Internals.unknown(e.toString(), e);
        }
    }

    private void rewriteAll() throws ReflectiveOperationException, UnmodifiableClassException {
        // These name classes of Redisson, which must not first be loaded from inside the transformer.
        for (Class<?> helper : Set.of(Scope.class, CallSites.class, Advices.class)) {
            Class.forName(helper.getName(), true, helper.getClassLoader());
        }
        Instrumentation instrumentation = attachAgent();
        instrumentation.addTransformer(this, true);
        instrumentation.retransformClasses(Stream.<Class<?>>of(instrumentation.getAllLoadedClasses())
            .filter(type -> isRedisson(type.getClassLoader(), type.getName().replace('.', '/')))
            .filter(type -> !type.isInterface() && instrumentation.isModifiableClass(type))
            .toArray(Class<?>[]::new));
    }

    private static Instrumentation attachAgent() {
        try {
            return ByteBuddyAgent.install();
        } catch (IllegalStateException e) {
            throw new LockSimException("locksim could not load its agent into this JVM. Run tests on a JDK with"
                + " -XX:+EnableDynamicAgentLoading, or pass byte-buddy-agent's jar to -javaagent.", e);
        }
    }

    private static boolean isRedisson(ClassLoader loader, String className) {
        return loader == LOADER && className != null && className.startsWith(Scope.ROOT);
    }

    @Override
    public byte[] transform(
        ClassLoader loader, String className, Class<?> loaded, ProtectionDomain domain, byte[] original) {
        if (!isRedisson(loader, className)) {
            return null;
        }
        try {
            Consumer<String> onCall = hook -> madeCalls.add(className.substring(Scope.ROOT.length()) + " " + hook);
            byte[] redirected = Objects.requireNonNullElse(CallSites.rewrite(className, original, onCall), original);
            byte[] advised = Advices.apply(className, redirected, loader, onCall);
            return advised == original ? null : advised;
        } catch (RuntimeException | LinkageError e) {
            failure = Internals.unknown("rewriting " + className + " failed", e);
            return null;
        }
    }
}
