package io.github.locksim.harness;

import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.platform.engine.discovery.DiscoverySelectors.selectMethod;

import io.github.locksim.LockSim;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.testkit.engine.EngineTestKit;

class VerificationTest {
    private static Throwable failureOf(String test) {
        return EngineTestKit.engine("junit-jupiter")
            .selectors(selectMethod(Doomed.class, test, LockSim.class))
            .execute().testEvents().failed().stream().findFirst().orElseThrow()
            .getRequiredPayload(TestExecutionResult.class).getThrowable().orElseThrow();
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
        losesALock;                       error \\[lost-lock].*order:42.*Doomed.java:\\d+.*sim.expect\\(LOST_LOCK\\).*
        leaksALock;                       error \\[leaked-lock].*order:42.*client-1/.*
        expectsTooMuch;                   The test expects TWO_HOLDERS, which was not found.*
        ignoresAFailedTask;               A task that was not joined threw.*forty-two.*
        deadlocksItsOwnThread;            error \\[deadlock].*client-1/task-1.*
        joinsDeadlockedThreads;           error \\[deadlock].*worker-[ab].*worker-[ab].*
        waitsForALockThatIsNeverReleased; .*is stuck: it has waited for order:42.*
        """)
    void failureTellsTheStory(String test, String story) {
        String message = failureOf(test).getMessage();

        assertTrue(message.matches("(?s)" + story), message);
    }

    @Test
    void failureNamesItsTimeline() throws IOException {
        String message = failureOf("leaksALock").getMessage();

        Path timeline = Path.of(URI.create(message.substring(message.indexOf("file:"))));
        assertTrue(Files.readString(timeline).contains("order:42"));
    }

    @Test
    void failedAssertionIsKeptAndGetsTheFindings() {
        Throwable failure = failureOf("failsAnAssertionAfterAFinding");

        assertTrue(failure.getMessage().startsWith("expected: <true>"));
        assertTrue(failure.getSuppressed()[0].getMessage().contains("lost-lock"));
    }
}
