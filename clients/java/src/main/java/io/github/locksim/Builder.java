package io.github.locksim;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Describes a simulation. Whatever is not set has the default of {@code locksim serve}. */
public final class Builder {
    Topology topology = Topology.CLUSTER;
    String password = "";
    ClockMode clock = ClockMode.MANUAL;
    boolean autoAdvance = true;
    private final Map<String, Object> flags = new LinkedHashMap<>();

    Builder() {}

    public Builder topology(Topology topology) {
        this.topology = topology;
        return flag("topology", topology);
    }

    public Builder masters(int count) {
        return flag("masters", count);
    }

    /** Of each master. */
    public Builder replicas(int count) {
        return flag("replicas", count);
    }

    /** Guards every node. Clients from {@link LockSim#redisson()} know it. */
    public Builder password(String password) {
        this.password = password;
        return this;
    }

    /** Fixes node ids, election delays and random replies. */
    public Builder seed(long seed) {
        return flag("seed", seed);
    }

    /** How long a node may be silent before the others suspect it. */
    public Builder nodeTimeout(Duration timeout) {
        return flag("node-timeout", Actions.span(timeout));
    }

    public Builder clock(ClockMode clock) {
        this.clock = clock;
        return this;
    }

    /** Whether the clock jumps ahead when the test's thread waits and all others are parked. */
    public Builder autoAdvance(boolean autoAdvance) {
        this.autoAdvance = autoAdvance;
        return this;
    }

    /** Starts a server. The calling thread counts as the test's. */
    public LockSim start() {
        return new LockSim(new Simulation(this));
    }

    private Builder flag(String name, Object value) {
        flags.put(name, value);
        return this;
    }

    List<String> flags() {
        return flags.entrySet().stream().map(flag -> "--" + flag.getKey() + "=" + flag.getValue()).toList();
    }
}
