package io.github.locksim.internal.time;

/** What a timer is for, which decides how it follows virtual and real time. */
public enum Purpose {
    /** A caller waits for it. The clock moves to its deadline once that much real time has passed. */
    WAIT,
    /** Renewals and the like. Only virtual time runs them. */
    BACKGROUND,
    /** Reconnections and their timeouts. Real time runs them too, without moving the clock. */
    PLUMBING,
    /** Tests a connection. While nothing is broken, a run of them counts as one. */
    PING,
    /** Reads the topology. Like a ping, and also run early when the topology has changed. */
    SCAN
}
