package io.github.locksim;

import java.lang.reflect.Method;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;
import org.junit.platform.commons.support.AnnotationSupport;

/** The extension behind {@link LockSimTest}. Register it yourself only to share a simulation. */
public final class LockSimExtension
    implements BeforeEachCallback, AfterEachCallback, ParameterResolver, InvocationInterceptor {

    private static final ExtensionContext.Namespace NAMESPACE =
        ExtensionContext.Namespace.create(LockSimExtension.class);

    /** Null if each test has its own. */
    private final LockSim shared;

    private LockSimExtension() {
        this(null);
    }

    private LockSimExtension(LockSim shared) {
        this.shared = shared;
    }

    /**
     * Runs tests one after another on a simulation that outlives them, as a cached Spring context needs.
     * After each it verifies and resets. Clients given to {@link LockSim#attach} stay attached.
     */
    public static LockSimExtension sharing(LockSim sim) {
        return new LockSimExtension(sim);
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        LockSim sim = shared == null ? configure(context).start() : shared;
        sim.simulation.beginTest();
        context.getStore(NAMESPACE).put(LockSim.class, sim);
    }

    private static Builder configure(ExtensionContext context) {
        Optional<LockSimTest> found = AnnotationSupport.findAnnotation(context.getElement(), LockSimTest.class);
        if (found.isEmpty()) {
            return context.getParent().map(LockSimExtension::configure).orElseGet(LockSim::builder);
        }
        LockSimTest wanted = found.get();
        Builder builder = LockSim.builder().topology(wanted.topology()).password(wanted.password())
            .seed(wanted.seed()).clock(wanted.clock()).autoAdvance(wanted.autoAdvance());
        if (wanted.masters() != LockSimTest.USUAL) {
            builder.masters(wanted.masters());
        }
        if (wanted.replicas() != LockSimTest.USUAL) {
            builder.replicas(wanted.replicas());
        }
        if (wanted.nodeTimeoutMillis() != LockSimTest.USUAL) {
            builder.nodeTimeout(Duration.ofMillis(wanted.nodeTimeoutMillis()));
        }
        return builder;
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return parameter.getParameter().getType() == LockSim.class;
    }

    @Override
    public LockSim resolveParameter(ParameterContext parameter, ExtensionContext context) {
        LockSim sim = context.getStore(NAMESPACE).get(LockSim.class, LockSim.class);
        if (sim == null) {
            throw new ParameterResolutionException(
                "A LockSim lasts for one test. Take it in the test, in @BeforeEach or in @AfterEach.");
        }
        return sim;
    }

    @Override
    public void interceptTestMethod(
        Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context)
        throws Throwable {
        // With @Timeout, the test may run on a thread of its own.
        var time = context.getStore(NAMESPACE).get(LockSim.class, LockSim.class).simulation.time;
        time.adoptTestThread();
        try {
            test.proceed();
        } catch (Throwable symptom) {
            Optional<AssertionError> cause = time.takeFailure();
            if (cause.isEmpty()) {
                throw symptom;
            }
            // The harness has interrupted the test, and this trace shows where it hung.
            Thread.interrupted();
            throw new AssertionError(cause.get().getMessage(), symptom);
        }
    }

    @Override
    public void interceptTestTemplateMethod(
        Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context)
        throws Throwable {
        interceptTestMethod(test, method, context);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        LockSim sim = context.getStore(NAMESPACE).remove(LockSim.class, LockSim.class);
        if (sim == null) {
            return;
        }
        try {
            sim.simulation.time.adoptTestThread();
            new Verdict(sim, context).pronounce();
        } finally {
            if (sim == shared) {
                sim.simulation.endTest(sim::reset);
            } else {
                sim.close();
            }
        }
    }
}
