package io.github.locksim.internal.redisson;

import io.github.locksim.LockSimException;
import io.github.locksim.internal.server.Control;
import io.github.locksim.internal.time.Member;
import io.github.locksim.internal.time.VirtualTime;
import io.github.locksim.internal.time.Wait;
import java.util.concurrent.TimeUnit;
import org.redisson.Redisson;
import org.redisson.RedissonShutdownException;
import org.redisson.connection.ServiceManager;

/** A Redisson client on virtual time. */
final class Client implements Member {
    private static final long TICK_MILLIS = 100;

    final Redisson redisson;
    final VirtualTime time;
    final Timers timers;
    final Hints hints;
    final EventLoops loops;
    private final ServiceManager services;
    private volatile boolean isDead;

    Client(Redisson redisson, VirtualTime time, Control control) {
        this.redisson = redisson;
        this.time = time;
        services = redisson.getServiceManager();
        if (services.isShuttingDown()) {
            throw new LockSimException("This client has been shut down.");
        }
        if (Clients.isAttached(services.getTimer())) {
            throw new LockSimException("This client is attached to another simulation.");
        }
        timers = new Timers(this, services.getTimer());
        hints = new Hints(this, control, redisson.getId());
        loops = new EventLoops(services.getGroup());
    }

    void takeOverTime() {
        Clients.add(services.getTimer(), this);
        timers.takeOver();
    }

    /** Null if it has none. */
    String connectionName() {
        return services.getConfig().getClientName();
    }

    String name() {
        return connectionName() == null ? redisson.getId().substring(0, 8) : connectionName();
    }

    Wait newWait(long timeoutMillis) {
        return new Wait(this, pace(timeoutMillis), Thread.currentThread());
    }

    /**
     * A waiter that is told to wait for no time polls without a break, as one behind a fair lock's dead
     * head does for minutes. It gets the tick of Redisson's wheel instead, so that time can pass.
     */
    static long pace(long delayMillis) {
        return delayMillis == 0 ? TICK_MILLIS : delayMillis;
    }

    /** Stops it without a word to the server: no unlock, and no more renewals. */
    void crash() {
        if (isDead) {
            return;
        }
        isDead = true;
        services.close();
        time.abandonWaits(this);
        loops.resume();
        redisson.shutdown(0, 0, TimeUnit.SECONDS);
        time.timeline.cancelAll(this);
    }

    void discard() {
        try {
            crash();
        } finally {
            Clients.remove(services.getTimer());
        }
    }

    @Override
    public boolean isPaused() {
        return loops.isPaused();
    }

    @Override
    public boolean isDead() {
        return isDead;
    }

    @Override
    public RuntimeException deathNotice() {
        return new RedissonShutdownException("The client " + name() + " has been stopped by locksim");
    }

    @Override
    public long catchUp() {
        return isDead || isPaused() || loops.group.isShuttingDown() ? 0 : loops.catchUp();
    }
}
