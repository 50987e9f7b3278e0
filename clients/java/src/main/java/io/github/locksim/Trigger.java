package io.github.locksim;

/** What a {@link Rule} can wait for, besides a command of a given name. */
public enum Trigger {
    /** A request that would take a lock. */
    ACQUIRE,
    /** A request that would extend a lease. */
    RENEW,
    /** A request that would release a lock. */
    RELEASE,
    /** A published message on its way to one subscriber. */
    MESSAGE
}
