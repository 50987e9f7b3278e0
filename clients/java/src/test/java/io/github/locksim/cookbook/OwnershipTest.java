package io.github.locksim.cookbook;

import static io.github.locksim.Finding.Kind.TYPE_CLASH;
import static io.github.locksim.Finding.Kind.UNLOCK_NOT_HELD;
import static io.github.locksim.Trigger.ACQUIRE;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.locksim.LockSim;
import io.github.locksim.LockSimTest;
import io.github.locksim.Task;
import org.junit.jupiter.api.Test;
import org.redisson.api.RBucket;
import org.redisson.api.RLock;
import org.redisson.client.RedisException;
import org.redisson.client.codec.StringCodec;

@LockSimTest
class OwnershipTest {
    @Test
    void ownerEntersAgainAndLeavesAsOften(LockSim sim) {
        RLock lock = sim.redisson().getLock("order:42");

        lock.lock();
        assertTrue(lock.tryLock());
        assertEquals(2, sim.lock("order:42").orElseThrow().holders().get(0).count());
        lock.unlock();
        assertEquals(1, sim.lock("order:42").orElseThrow().holders().get(0).count());
        lock.unlock();
        assertTrue(sim.lock("order:42").isEmpty());
    }

    @Test
    void unlockAfterAFailedTryThrowsAndHarmsNobody(LockSim sim) {
        RLock theirs = sim.redisson().getLock("order:42");
        RLock mine = sim.redisson().getLock("order:42");
        theirs.lock();

        assertFalse(mine.tryLock());
        assertThrows(IllegalMonitorStateException.class, mine::unlock);

        assertTrue(theirs.isHeldByCurrentThread());
        theirs.unlock();
        sim.expect(UNLOCK_NOT_HELD);
    }

    @Test
    void interruptDuringTheAcquireLeaksTheLock(LockSim sim) {
        RLock lock = sim.redisson().getLock("order:42");
        sim.on(ACQUIRE).delayReply(ofMillis(100));
        Task<Void> worker = sim.spawn(() -> lock.lock());

        worker.interrupt();
        assertThrows(RedisException.class, worker::join);
        sim.advance(ofMinutes(2));

        assertTrue(lock.isLocked());
        assertTrue(assertThrows(AssertionError.class, sim::verify).getMessage().contains("leaked-lock"));
        assertTrue(lock.forceUnlock());
    }

    @Test
    void homeMadeLockOfTheSameNameClashes(LockSim sim) {
        RBucket<String> homeMade = sim.redisson().getBucket("order:42", StringCodec.INSTANCE);
        RLock lock = sim.redisson().getLock("order:42");
        assertTrue(homeMade.setIfAbsent("token-of-the-billing-service", ofSeconds(30)));

        RedisException error = assertThrows(RedisException.class, lock::tryLock);

        assertTrue(error.getMessage().contains("WRONGTYPE"));
        assertEquals(2, sim.findings().get(0).owners().size());
        sim.expect(TYPE_CLASH);
    }
}
