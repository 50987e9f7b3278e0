package io.github.locksim.internal.time;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A thread that uses an attached client, and so may act when time moves. */
public final class Participant {
    private static final Path OWN_TASK = Path.of("/proc/thread-self");
    /** Whether the kernel can be asked if a thread is about to run. */
    static final boolean SEES_SCHEDULER = Files.isSymbolicLink(OWN_TASK);

    final Thread thread = Thread.currentThread();
    /** The wait that the harness has it in. */
    volatile Wait wait;
    /** A pool's thread between two of a client's tasks. */
    volatile boolean isIdle;
    private volatile LockCall call;
    private final Path schedulerState = findSchedulerState();

    Participant() {}

    /** The lock method that it is in, or null. */
    public LockCall call() {
        return call;
    }

    public void setCall(LockCall call) {
        this.call = call;
    }

    boolean isParked() {
        Thread.State state = thread.getState();
        return state != Thread.State.RUNNABLE && state != Thread.State.NEW;
    }

    /** A thread that has been woken still looks parked to the JVM until it gets a processor. */
    boolean awaitsProcessor() {
        if (schedulerState == null) {
            return false;
        }
        try (InputStream in = new FileInputStream(schedulerState.toFile())) {
            String fields = new String(in.readAllBytes(), StandardCharsets.ISO_8859_1);
            return !fields.startsWith(") S", fields.lastIndexOf(')'));
        } catch (IOException threadHasEnded) {
            return thread.isAlive();
        }
    }

    /** Whether it sleeps or awaits a scheduled task, and so will go on when real time has passed. */
    boolean followsRealTime() {
        return thread.getState() == Thread.State.TIMED_WAITING
            && Stream.of(thread.getStackTrace()).anyMatch(frame ->
                frame.getClassName().equals("java.lang.Thread") && frame.getMethodName().startsWith("sleep")
                    || frame.getClassName().endsWith("ScheduledThreadPoolExecutor$DelayedWorkQueue"));
    }

    /** A virtual thread has no task of its own, and needs none: its state changes as it is woken. */
    private Path findSchedulerState() {
        if (!SEES_SCHEDULER || thread.getClass().getName().equals("java.lang.VirtualThread")) {
            return null;
        }
        try {
            return OWN_TASK.toRealPath().resolve("stat");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
