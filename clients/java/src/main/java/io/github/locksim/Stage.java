package io.github.locksim;

/** How far a slot's migration goes. */
public enum Stage {
    /** The slot is marked as moving, and its keys stay. */
    BEGIN,
    /** The keys have moved, and their old master answers {@code ASK}. */
    KEYS,
    /** The slot has a new owner. */
    FINISH
}
