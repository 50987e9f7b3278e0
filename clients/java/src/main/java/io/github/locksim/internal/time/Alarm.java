package io.github.locksim.internal.time;

/**
 * A timer on the timeline.
 *
 * @param deadline virtual time, in Unix milliseconds
 * @param order breaks ties between equal deadlines
 * @param realDeadline when as much real time will have passed, on the scale of {@link System#nanoTime}
 * @param owner null for the harness's own
 * @param action must not block
 */
public record Alarm(
    long deadline, long order, long realDeadline, Purpose purpose, Member owner, Runnable action) {

    boolean isOnHold() {
        return owner != null && owner.isPaused();
    }
}
