package io.github.locksim;

/** How a lock has been used, in virtual time. Re-entries are not acquisitions. */
public record LockStats(
    String name, String kind, long acquisitions, long failedAttempts, long renewals,
    long waitTotalMs, long waitMaxMs, long holdTotalMs, long holdMaxMs) {}
