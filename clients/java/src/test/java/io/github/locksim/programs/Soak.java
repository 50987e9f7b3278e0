package io.github.locksim.programs;

import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.testkit.engine.EngineTestKit;
import org.junit.platform.testkit.engine.Event;
import org.junit.platform.testkit.engine.Events;

/** Runs the cookbook many times in one JVM, to show up tests that depend on timing. */
public final class Soak {
    private static final int ROUNDS = 50;

    private Soak() {}

    public static void main(String[] arguments) {
        long failures = 0;
        for (int round = 1; round <= ROUNDS; round++) {
            Events tests = EngineTestKit.engine("junit-jupiter").enableImplicitConfigurationParameters(true)
                .selectors(DiscoverySelectors.selectPackage("io.github.locksim.cookbook")).execute().testEvents();
            tests.failed().stream().forEach(Soak::print);
            failures += tests.failed().count();
            System.out.printf("Round %d: %d of %d passed%n", round, tests.succeeded().count(), tests.started().count());
        }
        System.exit(failures == 0 ? 0 : 1);
    }

    private static void print(Event failure) {
        System.out.println(failure.getTestDescriptor().getUniqueId());
        failure.getRequiredPayload(TestExecutionResult.class).getThrowable().orElseThrow().printStackTrace(System.out);
    }
}
