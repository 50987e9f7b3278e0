package io.github.locksim;

/** What to simulate. */
public enum Topology {
    /** Three masters with a replica each, unless told otherwise. */
    CLUSTER,
    /** One master, without replicas unless told otherwise. */
    STANDALONE,
    /** One master, two replicas and their sentinels. */
    SENTINEL,
    /** Five independent masters. */
    REDLOCK
}
