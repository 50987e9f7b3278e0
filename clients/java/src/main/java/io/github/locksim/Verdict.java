package io.github.locksim;

import java.util.Optional;
import java.util.stream.Collectors;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.opentest4j.TestAbortedException;

/** Judges a test that has ended, and adds what the simulation knows to its failure. */
final class Verdict {
    private final LockSim sim;
    private final ExtensionContext test;

    Verdict(LockSim sim, ExtensionContext test) {
        this.sim = sim;
        this.test = test;
    }

    void pronounce() {
        Optional<Throwable> failure = test.getExecutionException();
        if (failure.isEmpty()) {
            verify();
        } else if (!(failure.get() instanceof TestAbortedException)) {
            explain(failure.get());
        }
    }

    private void verify() {
        try {
            sim.verify();
            sim.simulation.time.takeFailure().ifPresent(swallowedByTheTest -> {
                throw swallowedByTheTest;
            });
        } catch (AssertionError e) {
            throw new AssertionError(e.getMessage(), e.getCause());
        }
    }

    /** A test that has failed half way leaves locks held, so it is not checked for leaks. */
    private void explain(Throwable failure) {
        String findings = sim.findings().stream().map(finding -> "\n" + finding).collect(Collectors.joining());
        AssertionError note = new AssertionError("locksim found:" + (findings.isEmpty() ? " nothing" : findings));
        note.setStackTrace(new StackTraceElement[0]);
        failure.addSuppressed(note);
    }
}
