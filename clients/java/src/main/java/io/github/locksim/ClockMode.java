package io.github.locksim;

/** Whether time passes by itself. */
public enum ClockMode {
    /** It moves when advanced, and when a wait could not end otherwise. */
    MANUAL,
    /** It follows real time, and can also be advanced. */
    REAL
}
