package io.github.locksim;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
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
            throw new AssertionError(e.getMessage() + "\n\n" + saveTimeline(), e.getCause());
        }
    }

    /** A test that has failed half way leaves locks held, so it is not checked for leaks. */
    private void explain(Throwable failure) {
        String findings = sim.findings().stream().map(finding -> "\n" + finding).collect(Collectors.joining());
        AssertionError note = new AssertionError(saveTimeline() + findings);
        note.setStackTrace(new StackTraceElement[0]);
        failure.addSuppressed(note);
    }

    /** Returns a line that names the file. */
    private String saveTimeline() {
        // The id tells apart the runs of a repeated or parameterized test.
        String name = String.format("%s.%s-%08x.html", test.getRequiredTestClass().getSimpleName(),
            test.getRequiredTestMethod().getName(), test.getUniqueId().hashCode());
        Path directory = Path.of(System.getProperty("locksim.reports", "target/locksim"));
        try {
            return "Timeline: " + Files.writeString(Files.createDirectories(directory).resolve(name), sim.report())
                .toUri();
        } catch (IOException | InvalidPathException e) {
            return "The timeline could not be saved: " + e;
        }
    }
}
