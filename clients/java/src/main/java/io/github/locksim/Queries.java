package io.github.locksim;

import io.github.locksim.internal.server.Control;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** What a test can ask. Questions change nothing, and do not wait for clients. */
public abstract sealed class Queries permits Actions {
    final Simulation simulation;

    Queries(Simulation simulation) {
        this.simulation = simulation;
    }

    /** Virtual time. */
    public Instant now() {
        return Instant.ofEpochMilli(Long.parseLong(simulation.control.act("NOW")));
    }

    public List<Node> nodes() {
        return simulation.control.rows(Node[].class, "NODES");
    }

    /** Every node's address, as in {@code redis://127.0.0.1:30001}. */
    public List<String> urls() {
        return nodes().stream().map(Node::url).toList();
    }

    /** Where any Redis client can send {@code SIM} actions. */
    public String controlUrl() {
        return simulation.server.controlAddress();
    }

    /** The locks that are held or waited for. */
    public List<LockStatus> locks() {
        return simulation.control.rows(LockStatus[].class, "LOCKS");
    }

    /** Empty if nobody holds it or waits for it. */
    public Optional<LockStatus> lock(String name) {
        return locks().stream().filter(lock -> lock.name().equals(name)).findFirst();
    }

    /** What has been found so far, without the checks that only the end of a test allows. */
    public List<Finding> findings() {
        return simulation.control.rows(Finding[].class, "FINDINGS");
    }

    public List<LockStats> stats() {
        return simulation.control.rows(LockStats[].class, "STATS");
    }

    /** Throws if no such lock has been used. */
    public LockStats stats(String name) {
        return stats().stream().filter(lock -> lock.name().equals(name)).findFirst()
            .orElseThrow(() -> new LockSimException("No lock named " + name + " has been used."));
    }

    public List<HistoryEntry> history() {
        return simulation.control.rows(HistoryEntry[].class, "HISTORY");
    }

    /** The history and the findings as a self-contained HTML page. */
    public String report() {
        return simulation.control.act("REPORT");
    }

    /** Blocks until the lock is held, for at most ten seconds of real time. */
    public void awaitHeld(String name) {
        await("AWAIT", "held", name);
    }

    /** Blocks until the lock is free, for at most ten seconds of real time. */
    public void awaitFree(String name) {
        await("AWAIT", "free", name);
    }

    /** Blocks until this many owners wait for the lock, for at most ten seconds of real time. */
    public void awaitWaiting(String name, int count) {
        await("AWAIT", "waiting", name, Integer.toString(count));
    }

    private void await(String... action) {
        // The shared connection must stay free for the hints of the threads that are awaited.
        try (Control own = simulation.server.connect()) {
            own.act(action);
        }
        simulation.time.driver.settle();
    }
}
