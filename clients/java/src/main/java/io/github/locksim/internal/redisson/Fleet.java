package io.github.locksim.internal.redisson;

import io.github.locksim.LockSimException;
import io.github.locksim.Node;
import io.github.locksim.internal.server.Control;
import io.github.locksim.internal.time.Member;
import io.github.locksim.internal.time.VirtualTime;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.redisson.Redisson;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;
import org.redisson.connection.MasterSlaveEntry;

/** The clients attached to one simulation. */
public final class Fleet {
    private final List<Client> clients = new CopyOnWriteArrayList<>();
    /** Those that the harness made, as opposed to those that it was handed. */
    private final List<Client> made = new CopyOnWriteArrayList<>();
    private final Control control;

    public Fleet(Control control) {
        this.control = control;
    }

    /** A live view. */
    public List<? extends Member> members() {
        return clients;
    }

    public RedissonClient create(Config config, VirtualTime time) {
        return time.participants.runErrand(() -> {
            // Connecting is on real time, whichever client this thread has used before.
            Clients.ofWheel(null);
            RedissonClient redisson = Redisson.create(config);
            try {
                attach(redisson, time);
            } catch (LockSimException e) {
                redisson.shutdown();
                throw e;
            }
            made.add(get(redisson));
            return redisson;
        });
    }

    public void attach(RedissonClient candidate, VirtualTime time) {
        if (find(candidate).isPresent()) {
            return;
        }
        if (!(candidate instanceof Redisson redisson)) {
            throw new LockSimException("Attach the client that Redisson.create returned, not a proxy or a mock.");
        }
        Client client = new Client(redisson, time, control);
        requireOwnNodes(redisson);
        clients.add(client);
        client.takeOverTime();
    }

    /** Virtual time would make a client of a real server lose its locks. */
    private void requireOwnNodes(Redisson redisson) {
        List<String> own = control.rows(Node[].class, "NODES").stream().map(Node::addr).toList();
        for (MasterSlaveEntry master : redisson.getCommandExecutor().getConnectionManager().getEntrySet()) {
            InetSocketAddress peer = master.getClient().getAddr();
            String address = peer.getAddress().getHostAddress() + ":" + peer.getPort();
            if (!own.contains(address)) {
                throw new LockSimException("This client is connected to " + address
                    + ", which is not one of this simulation's nodes: " + own);
            }
        }
    }

    public void crash(RedissonClient redisson) {
        get(redisson).crash();
    }

    public void pause(RedissonClient redisson) {
        Client client = get(redisson);
        if (clients.stream().anyMatch(other -> other != client && other.loops.group == client.loops.group)) {
            throw new LockSimException("This client shares its event loops, so others would pause with it.");
        }
        if (!client.isPaused() && !client.isDead()) {
            client.loops.pause();
        }
    }

    public void resume(RedissonClient redisson) {
        get(redisson).loops.resume();
    }

    /** How actions name this client's connections. */
    public String selector(RedissonClient redisson) {
        String name = get(redisson).connectionName();
        if (name == null) {
            throw new LockSimException("The server knows a client by its name. Give this one a clientName.");
        }
        return "name:" + name;
    }

    /** Throws rather than let a lock expire whose watchdog runs on a timer that the harness missed. */
    public void requireWatchdogsInStep() {
        Instrumenter.requireIntact();
        if (clients.stream().anyMatch(client -> client.hints.hasRenewed() && !client.timers.hasSeenRenewal())) {
            throw Internals.unknown("its watchdog does not use its timer wheel", null);
        }
    }

    /** Ends the clients that the harness made, and resumes the others. */
    public void discardMade() {
        made.forEach(Client::discard);
        clients.removeAll(made);
        made.clear();
        clients.forEach(client -> client.loops.resume());
    }

    public void discardAll() {
        clients.forEach(client -> client.hints.mute());
        clients.forEach(Client::discard);
    }

    private Client get(RedissonClient redisson) {
        return find(redisson).orElseThrow(() -> new LockSimException("This client is not attached."));
    }

    private Optional<Client> find(RedissonClient redisson) {
        return clients.stream().filter(client -> client.redisson == redisson).findFirst();
    }
}
