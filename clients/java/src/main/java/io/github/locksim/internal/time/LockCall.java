package io.github.locksim.internal.time;

/** A thread's call of a lock's method, from entry to return. */
public interface LockCall {
    String lockName();

    /** Whether it found the lock taken, and has no limit on its wait. */
    boolean waitsForever();
}
