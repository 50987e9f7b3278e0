package io.github.locksim;

import io.github.locksim.internal.redisson.Configs;
import io.github.locksim.internal.redisson.Fleet;
import io.github.locksim.internal.redisson.Instrumenter;
import io.github.locksim.internal.server.Control;
import io.github.locksim.internal.server.Server;
import io.github.locksim.internal.time.VirtualTime;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;

/** The parts behind a {@link LockSim}, from their start to their end. */
final class Simulation {
    final Server server;
    final Control control;
    final Configs configs;
    final Fleet fleet;
    final VirtualTime time;
    final Expectations expectations = new Expectations();
    final List<Task<?>> tasks = new CopyOnWriteArrayList<>();
    private final boolean followsRealTime;
    private final Semaphore turn = new Semaphore(1);
    private final AtomicBoolean isClosed = new AtomicBoolean();

    Simulation(Builder settings) {
        Instrumenter.install();
        server = Server.start(settings.flags(), settings.password);
        control = server.connect();
        configs = new Configs(settings.topology, settings.password);
        fleet = new Fleet(control);
        time = new VirtualTime(
            control, fleet.members(), settings.autoAdvance, () -> expectations.allows(Finding.Kind.DEADLOCK));
        followsRealTime = settings.clock == ClockMode.REAL;
        time.followRealTime(followsRealTime);
    }

    /** Waits for its turn if tests that share this simulation run in parallel. */
    void beginTest() {
        turn.acquireUninterruptibly();
        time.adoptTestThread();
    }

    /** Ends what one test started, and keeps the server and the clients that were handed in. */
    void endTest(Runnable reset) {
        try {
            fleet.discardMade();
            tasks.forEach(Task::discard);
            tasks.clear();
            expectations.clear();
            time.takeFailure();
            time.followRealTime(followsRealTime);
            reset.run();
        } finally {
            turn.release();
        }
    }

    void close() {
        if (isClosed.getAndSet(true)) {
            return;
        }
        try (server; control) {
            time.close();
            fleet.discardAll();
            tasks.forEach(Task::discard);
        }
    }
}
