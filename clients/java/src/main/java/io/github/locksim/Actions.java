package io.github.locksim;

import java.time.Duration;
import java.util.Locale;
import java.util.stream.Stream;
import org.redisson.api.RedissonClient;

/**
 * The faults that a test can inject. Each returns once clients have reacted as far as they can without
 * time passing, and throws {@link LockSimException} if the server refuses it.
 *
 * <p>A node is {@code "n1"}, {@code "master:<key>"} or {@code "replica:<key>"}.
 */
public abstract sealed class Actions extends Queries permits LockSim {
    Actions(Simulation simulation) {
        super(simulation);
    }

    /** Performs any action but those on the clock, given as one line or word by word. */
    public String act(String... action) {
        if (String.join(" ", action).matches("(?is)\\s*(advance|step|clock)\\b.*")) {
            throw new LockSimException("That would leave the clients' timers behind. Call advance or clock.");
        }
        return simulation.time.driver.change(() -> {
            String answer = simulation.control.act(action);
            simulation.time.driver.expectTrouble();
            return answer;
        });
    }

    /** Sets a node's wall clock ahead, or behind if the offset is negative. */
    public void skew(String node, Duration offset) {
        act("SKEW", node, (offset.isNegative() ? "-" : "+") + span(offset.abs()));
    }

    /** Replaces a master by its best replica, which catches up first. */
    public void failover(String master) {
        act("FAILOVER", master);
    }

    public void failover(String master, String replica) {
        act("FAILOVER", master, "TO", replica);
    }

    /** Replaces a master at once. Whatever had not reached the replica is lost. */
    public void forceFailover(String master) {
        act("FAILOVER", master, "FORCE");
    }

    public void forceFailover(String master, String replica) {
        act("FAILOVER", master, "TO", replica, "FORCE");
    }

    /** Crashes a node. The others notice after the node timeout. */
    public void kill(String node) {
        act("KILL", node);
    }

    /** Restarts a node with its data, and without its scripts. */
    public void restart(String node) {
        act("RESTART", node);
    }

    public void restartEmpty(String node) {
        act("RESTART", node, "EMPTY");
    }

    /** Stops a node's process: it accepts connections and answers nothing. */
    public void hang(String node) {
        act("HANG", node);
    }

    /** Cuts these nodes off from the others. Clients still reach both sides. */
    public void partition(String... nodes) {
        act(Stream.concat(Stream.of("PARTITION"), Stream.of(nodes)).toArray(String[]::new));
    }

    /** Delays replication to a replica, or from a master. */
    public void lag(String node, Duration delay) {
        act("LAG", node, span(delay));
    }

    /** Stalls replication to a replica, or from a master, while the link stays up. */
    public void stall(String node) {
        act("LAG", node, "hold");
    }

    /** Takes down the link to a replica, or every link from a master. */
    public void unlink(String node) {
        act("UNLINK", node);
    }

    public void migrate(int slot, String to) {
        migrate(slot, to, Stage.FINISH);
    }

    public void migrate(int slot, String to, Stage stage) {
        act("MIGRATE", Integer.toString(slot), to, stage.name());
    }

    /** Closes a client's connections. It will reconnect. */
    public void cut(RedissonClient client) {
        cut(selector(client));
    }

    /** The same for {@code name:<client name>}, {@code id:<client id>} or {@code all}. */
    public void cut(String clients) {
        act("CUT", clients);
    }

    /** Silently swallows the traffic of a client's present connections. */
    public void blackhole(RedissonClient client) {
        blackhole(selector(client));
    }

    public void blackhole(String clients) {
        act("BLACKHOLE", clients);
    }

    /** Silently swallows the traffic of a client's present and future connections. */
    public void isolate(RedissonClient client) {
        isolate(selector(client));
    }

    public void isolate(String clients) {
        act("BLACKHOLE", clients, "NEW");
    }

    public Rule on(Trigger trigger) {
        return on(trigger.name().toLowerCase(Locale.ROOT));
    }

    /** Starts a rule for the command of this name. */
    public Rule on(String command) {
        return new Rule(this, command);
    }

    /** Has the observer take keys that match this glob for locks, even if an exclusion matches too. */
    public void include(String glob) {
        simulation.control.act("OBSERVE", "INCLUDE", glob);
    }

    /** Has the observer ignore keys that match this glob. */
    public void exclude(String glob) {
        simulation.control.act("OBSERVE", "EXCLUDE", glob);
    }

    /** Undoes every fault and rule, releases what is held, and restarts dead nodes. */
    public void heal() {
        mend("HEAL");
    }

    /** Heals, drops data, history and findings, and restores the first roles. */
    public void reset() {
        mend("RESET");
    }

    private void mend(String action) {
        simulation.time.driver.change(() -> {
            simulation.time.driver.expectRecovery();
            return simulation.control.act(action);
        });
    }

    String selector(RedissonClient client) {
        return simulation.fleet.selector(client);
    }

    static String span(Duration duration) {
        return millis(duration) + "ms";
    }

    static long millis(Duration duration) {
        if (duration.isNegative() || duration.toDays() > 1_000_000) {
            throw new IllegalArgumentException("A duration must be between zero and a million days: " + duration);
        }
        return duration.toMillis();
    }
}
