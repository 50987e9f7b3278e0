package io.github.locksim.internal.time;

import io.github.locksim.internal.server.Control;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/**
 * Finds the moment at which nothing more happens unless time moves.
 *
 * <p>Loopback delivers in order, and the server reads its nodes' sockets before the control port's. So
 * after a round trip to the control port, it has handled all that clients wrote before, and its answers
 * have reached their sockets. If the clients then find nothing to do, and no thread has run, all is still.
 */
public final class Stillness {
    public static final long BUSY = -1;

    /** How long a thread may run on before it is taken for one that never parks. */
    private static final Duration PATIENCE = Duration.ofSeconds(5);
    private static final Duration GLANCE = Duration.ofMillis(20);
    /** Enough round trips for any one operation, for when others never stop. */
    private static final int FEW_ROUNDS = 50;
    private static final long POLL_NANOS = 50_000;

    private final Control control;
    private final Timeline timeline;
    private final Participants participants;
    private final List<? extends Member> members;
    private long clientStamp;
    private boolean isRestless;

    Stillness(Control control, Timeline timeline, Participants participants, List<? extends Member> members) {
        this.control = control;
        this.timeline = timeline;
        this.participants = participants;
        this.members = members;
    }

    /** Waits for it, but only briefly while some thread is known never to park. */
    void settle() {
        isRestless = !settleOrGiveUp(isRestless ? Duration.ZERO : PATIENCE);
    }

    /** Tells whether it came in time. If not, requests under way have still been answered. */
    boolean settleOrGiveUp(Duration patience) {
        boolean isStill = await(() -> participants.stamp(false), patience);
        if (!isStill) {
            settleTraffic();
        }
        return isStill;
    }

    /** Waits for requests and replies alone, whatever threads do. */
    void settleTraffic() {
        int rounds = 0;
        while (!isRoundQuiet(() -> 0) && rounds < FEW_ROUNDS) {
            rounds++;
        }
    }

    /** Whether all is still and would stay so however much real time passed. */
    boolean isDeadCalm(BooleanSupplier isMoot) {
        LongSupplier threads = () -> participants.stamp(true);
        long start = System.nanoTime();
        while (!isMoot.getAsBoolean() && System.nanoTime() - start < GLANCE.toNanos()) {
            if (isRoundQuiet(threads)) {
                return Participant.SEES_SCHEDULER || !participants.hasUnseenWaits() || staysStill(threads);
            }
        }
        return false;
    }

    /** Without the kernel's word, only time can tell that a parked thread has not just been woken. */
    private boolean staysStill(LongSupplier threads) {
        long before = threads.getAsLong();
        LockSupport.parkNanos(GLANCE.toNanos());
        return threads.getAsLong() == before && isRoundQuiet(threads);
    }

    private boolean await(LongSupplier threads, Duration patience) {
        long start = System.nanoTime();
        for (int round = 0; round < FEW_ROUNDS || System.nanoTime() - start < patience.toNanos(); round++) {
            if (isRoundQuiet(threads)) {
                return true;
            }
        }
        return false;
    }

    private boolean isRoundQuiet(LongSupplier threads) {
        long threadStamp = threads.getAsLong();
        if (threadStamp == BUSY) {
            LockSupport.parkNanos(POLL_NANOS);
            return false;
        }
        // A rule or another program may have moved the server's clock.
        timeline.follow(now -> Long.parseLong(control.act("NOW")));
        long before = clientStamp;
        clientStamp = catchUp();
        return clientStamp != BUSY && clientStamp == before && threads.getAsLong() == threadStamp;
    }

    private long catchUp() {
        long stamp = 0;
        for (Member member : members) {
            long own = member.catchUp();
            if (own == BUSY) {
                return BUSY;
            }
            stamp += own;
        }
        return stamp;
    }
}
