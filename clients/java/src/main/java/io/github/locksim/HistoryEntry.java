package io.github.locksim;

/**
 * One event.
 *
 * @param atMs virtual time, in Unix milliseconds
 * @param node null if it concerns none
 */
public record HistoryEntry(long seq, long atMs, String kind, String node, String text) {}
