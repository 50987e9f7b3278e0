package io.github.locksim;

import java.util.List;

/**
 * A lock that is held or waited for. An owner is {@code <client id>:<thread id>}.
 *
 * @param node the master that has its key
 * @param ttlMs null if it is free or has no expiry
 */
public record LockStatus(
    String name, String kind, String node, List<Holder> holders, List<String> waiters, Long ttlMs) {

    /** An owner, and how often it has entered. */
    public record Holder(String owner, int count) {}
}
