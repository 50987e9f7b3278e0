package io.github.locksim;

import io.github.locksim.internal.time.Wait;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import org.redisson.RedissonShutdownException;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/**
 * A simulated Redis deployment that shares one clock with its attached Redisson clients. Tests get one
 * from {@link LockSimTest}; other code calls {@link #start}. Any thread may use it.
 */
public final class LockSim extends Actions implements AutoCloseable {
    LockSim(Simulation simulation) {
        super(simulation);
    }

    /** Starts a cluster of three masters and three replicas. */
    public static LockSim start() {
        return builder().start();
    }

    public static Builder builder() {
        return new Builder();
    }

    /** Makes a new client and attaches it. */
    public RedissonClient redisson() {
        return redisson(config -> {});
    }

    /** The same, after {@code customize} has changed a configuration that already names the nodes. */
    public RedissonClient redisson(Consumer<Config> customize) {
        return create(simulation.configs.forAll(nodes()), customize);
    }

    /** Makes a client of one node alone, as each of Redlock's masters needs. */
    public RedissonClient redisson(String node) {
        return redisson(node, config -> {});
    }

    public RedissonClient redisson(String node, Consumer<Config> customize) {
        Node found = nodes().stream().filter(candidate -> candidate.name().equalsIgnoreCase(node)).findFirst()
            .orElseThrow(() -> new LockSimException("There is no node named " + node + "."));
        return create(simulation.configs.forOne(found), customize);
    }

    private RedissonClient create(Config config, Consumer<Config> customize) {
        customize.accept(config);
        return simulation.fleet.create(config, simulation.time);
    }

    /** Puts a client that is connected to {@link #urls} on virtual time, until {@link #close} ends both. */
    public RedissonClient attach(RedissonClient client) {
        simulation.fleet.attach(client, simulation.time);
        return client;
    }

    /** Stops a client for good, as if its process had been killed. Threads that wait on it throw. */
    public void crash(RedissonClient client) {
        changeClients(() -> simulation.fleet.crash(client));
    }

    /** Freezes a client's timers and connections, as a long garbage collection does. */
    public void pause(RedissonClient client) {
        changeClients(() -> simulation.fleet.pause(client));
    }

    /** Pauses it, advances the clock, and resumes it. */
    public void pause(RedissonClient client, Duration duration) {
        pause(client);
        advance(duration);
        resume(client);
    }

    public void resume(RedissonClient client) {
        changeClients(() -> simulation.fleet.resume(client));
    }

    private void changeClients(Runnable change) {
        simulation.time.driver.change(() -> {
            change.run();
            return null;
        });
    }

    /**
     * Moves the server and every attached client through this much time. On return, each renewal that fell
     * due has been answered or has failed, and each waiter that was woken has tried again.
     */
    public void advance(Duration duration) {
        simulation.time.driver.advance(millis(duration));
        simulation.fleet.requireWatchdogsInStep();
    }

    /** Returns once nothing more can happen without time passing. */
    public void settle() {
        simulation.time.driver.settle();
    }

    /** Blocks the calling thread for this much virtual time, as work done under a lock would. */
    public void work(Duration duration) throws InterruptedException {
        simulation.time.await(new Wait(null, millis(duration), Thread.currentThread()));
    }

    public void clock(ClockMode mode) {
        simulation.time.followRealTime(mode == ClockMode.REAL);
    }

    /** Runs code on a new thread, and returns once it has ended or is waiting for something. */
    public Task<Void> spawn(Task.Body body) {
        return spawn(() -> {
            body.run();
            return null;
        });
    }

    public <T> Task<T> spawn(Callable<T> body) {
        settle();
        Task<T> task = new Task<>(simulation.time, "task-" + (simulation.tasks.size() + 1), body);
        simulation.tasks.add(task);
        settle();
        return task;
    }

    /** Declares findings that this test provokes. It fails unless each kind is found. */
    public void expect(Finding.Kind... kinds) {
        simulation.expectations.require(List.of(kinds));
    }

    /** Declares findings that this test may provoke. */
    public void allow(Finding.Kind... kinds) {
        simulation.expectations.allow(List.of(kinds));
    }

    /**
     * Runs the checks that end a test, which {@link LockSimTest} does by itself.
     *
     * @return all findings, warnings and leaks included
     * @throws AssertionError on an error finding that was not declared, an expected one that is missing,
     *     or an exception in a task that was not joined
     */
    public List<Finding> verify() {
        settle();
        simulation.fleet.requireWatchdogsInStep();
        List<Finding> findings = simulation.control.rows(Finding[].class, "VERIFY");
        List<String> complaints = simulation.expectations.complaints(findings);
        if (!complaints.isEmpty()) {
            throw new AssertionError(String.join("\n\n", complaints));
        }
        simulation.tasks.stream().flatMap(task -> task.unseenFailure().stream())
            .filter(failure -> !(failure instanceof RedissonShutdownException))
            .findFirst().ifPresent(failure -> {
                throw new AssertionError("A task that was not joined threw " + failure, failure);
            });
        return findings;
    }

    /** Ends the server and every attached client, without verifying. */
    @Override
    public void close() {
        simulation.close();
    }
}
