package io.github.locksim.internal.time;

/** A client whose timers are on the timeline. */
public interface Member {
    /** Whether its timers are on hold. */
    boolean isPaused();

    /** Whether it has crashed, so that nothing can end a wait on it. */
    boolean isDead();

    /** What a thread that waits on it throws once it is dead. */
    RuntimeException deathNotice();

    /**
     * Has it handle all that has reached its sockets and queues.
     *
     * @return a number that changes whenever it has done anything, or {@link Stillness#BUSY}
     */
    long catchUp();
}
