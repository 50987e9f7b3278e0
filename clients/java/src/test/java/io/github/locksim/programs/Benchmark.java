package io.github.locksim.programs;

import static java.time.Duration.ofMinutes;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.locksim.LockSim;
import io.github.locksim.cookbook.Production;
import java.util.Locale;
import java.util.function.Consumer;
import java.util.function.DoubleSupplier;
import java.util.stream.DoubleStream;
import org.redisson.api.RLock;
import org.redisson.client.RedisException;
import org.redisson.command.NoSyncedSlavesException;
import org.redisson.config.Config;

/** Prints, as a Markdown table, how long the harness takes for what takes real Redis minutes. */
public final class Benchmark {
    private static final int ROUNDS = 11;
    private static final String KEY = "order:42";
    private static final String MASTER = "master:" + KEY;

    private Benchmark() {}

    public static void main(String[] arguments) {
        System.out.println("\n## JUnit harness\n\n| Milliseconds | First in the JVM | Median |\n|---|--:|--:|");
        row("Start a cluster and a client", () -> millis(Benchmark::start));
        row("Advance ten minutes with a held lock", () -> advance(config -> {}));
        row("The same with 24 idle connections a master, pinged every second", () -> advance(Production::settings));
        row("Failover with a stalled replica: the acquire fails", () -> failover(sim -> sim.stall(MASTER), true));
        row("The same, unchecked: two holders", () -> failover(sim -> sim.stall(MASTER), false));
        row("Failover with a disconnected replica: two holders", () -> failover(sim -> sim.unlink(MASTER), true));
    }

    private static void row(String name, DoubleSupplier round) {
        double first = round.getAsDouble();
        double median = DoubleStream.generate(round).limit(ROUNDS).sorted().toArray()[ROUNDS / 2];
        System.out.printf(Locale.ROOT, "| %s | %.0f | %.0f |%n", name, first, median);
    }

    private static void start() {
        try (LockSim sim = LockSim.start()) {
            assertFalse(sim.redisson().getLock(KEY).isLocked());
        }
    }

    private static double advance(Consumer<Config> settings) {
        try (LockSim sim = LockSim.start()) {
            sim.redisson(settings).getLock(KEY).lock();
            double millis = millis(() -> sim.advance(ofMinutes(10)));
            assertEquals(60, sim.stats(KEY).renewals());
            return millis;
        }
    }

    /** From the fault until the second client holds the lock. */
    private static double failover(Consumer<LockSim> fault, boolean checksReplicas) {
        Consumer<Config> settings = config -> Production.settings(config.setCheckLockSyncedSlaves(checksReplicas));
        try (LockSim sim = LockSim.start()) {
            RLock first = sim.redisson(settings).getLock(KEY);
            RLock second = sim.redisson(settings).getLock(KEY);
            return millis(() -> {
                fault.accept(sim);
                try {
                    first.lock();
                } catch (RedisException e) {
                    assertInstanceOf(NoSyncedSlavesException.class, e.getCause());
                }
                sim.forceFailover(MASTER);
                assertTrue(second.tryLock());
            });
        }
    }

    private static double millis(Runnable work) {
        long start = System.nanoTime();
        work.run();
        return (System.nanoTime() - start) / 1e6;
    }
}
