package locksim.observer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static locksim.harness.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.ArrayList;
import java.util.List;
import locksim.harness.Worker;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;
import org.redisson.api.RPermitExpirableSemaphore;
import org.redisson.api.RSemaphore;
import org.redisson.api.RateIntervalUnit;
import org.redisson.api.RateType;

/** What {@code LOCKS}, {@code STATS} and {@code AWAIT} make of Redisson's synchronizers. */
class LockTableTest extends Fixture {
    private JsonNode theLock() {
        JsonNode locks = sim.query("LOCKS");
        assertThat(locks).hasSize(1);
        assertThat(locks.get(0).get("name").asText()).isEqualTo(KEY);
        return locks.get(0);
    }

    private List<String> holders() {
        return theLock().get("holders").valueStream()
            .map(holder -> holder.get("owner").asText() + " x" + holder.get("count")).toList();
    }

    @EachKind
    void aLockShowsItsKindHolderWaiterAndLease(Kind kind) throws Exception {
        RLock held = kind.of(alice);
        // Only its release tells a spin lock from a plain one, and in 3.16 not even that.
        Worker.holding(held, () -> null);
        held.lock(30, SECONDS);
        sim.act("ADVANCE 4s");
        Worker<String> waiter = Worker.blockedOn(kind.of(bob), () -> owner(bob));
        sim.act("AWAIT waiting " + KEY);

        JsonNode lock = theLock();
        assertThat(lock.get("kind").asText()).isEqualTo(IS_OLD && kind == Kind.SPIN ? "plain" : kind.label);
        assertThat(lock.get("node").asText()).isEqualTo(sim.masterOf(KEY).name());
        assertThat(lock.get("ttl_ms").asInt()).isEqualTo(26_000);
        assertThat(holders()).containsExactly(owner(alice) + " x1");
        held.unlock();
        assertThat(lock.get("waiters")).map(JsonNode::asText).containsExactly(waiter.result());
        assertThat(sim.query("LOCKS")).isEmpty();
        assertThat(sim.query("STATS").get(0).get("acquisitions").asInt()).isEqualTo(3);
        assertThat(sim.query("STATS").get(0).get("hold_max_ms").asInt()).isEqualTo(4000);
    }

    @EachKind
    void reentryIsCountedIfTheKindAllowsIt(Kind kind) throws Exception {
        RLock lock = kind.of(alice);
        lock.lock();

        if (kind.isReentrant()) {
            lock.lock();
            assertThat(holders()).containsExactly(owner(alice) + " x2");
            lock.unlock();
        } else {
            assertThatThrownBy(lock::lock).isInstanceOf(IllegalMonitorStateException.class);
        }

        assertThat(holders()).containsExactly(owner(alice) + " x1");
        lock.unlock();
        assertThat(sim.query("LOCKS")).isEmpty();
    }

    @EachKind
    void aFailedTryAndAWaiterThatGaveUpAreNoWaiters(Kind kind) throws Exception {
        kind.of(alice).lock(30, SECONDS);

        assertThat(kind.of(bob).tryLock()).isFalse();
        assertThat(theLock().get("waiters")).isEmpty();
        assertThat(sim.query("STATS").get(0).get("failed_attempts").asInt()).isOne();

        assertThat(kind.of(bob).tryLock(50, MILLISECONDS)).isFalse();
        // A spin lock's waiter is taken to have left once it has not polled for a second.
        sim.act("ADVANCE 2s");
        await("the waiter leaves").until(() -> theLock().get("waiters").isEmpty());
    }

    @EachKind
    void anAdvancePastTheLeaseWakesItsWaiter(Kind kind) throws Exception {
        kind.of(alice).lock(30, SECONDS);
        Worker<List<String>> waiter = Worker.blockedOn(kind.of(bob), this::holders);

        sim.act("ADVANCE 29999ms");
        waiter.assertStillWaiting();
        assertThat(sim.act("HISTORY")).doesNotContain("simulated");
        sim.act("ADVANCE 1ms");

        assertThat(waiter.result()).singleElement().asString().startsWith(bob.getId());
    }

    @Test
    void readersHoldTogetherAndAWriterWaitsForThem() throws Exception {
        alice.getReadWriteLock(KEY).readLock().lock(10, SECONDS);
        bob.getReadWriteLock(KEY).readLock().lock(30, SECONDS);
        Worker<String> writer = Worker.blockedOn(bob.getReadWriteLock(KEY).writeLock(), () -> owner(bob));

        assertThat(holders()).containsExactly(owner(alice) + " x1", owner(bob) + " x1");
        JsonNode waiters = theLock().get("waiters");
        sim.act("ADVANCE 30s");

        assertThat(waiters).map(JsonNode::asText).containsExactly(writer.result());
    }

    @Test
    void aSemaphoreShowsThePermitsThatAreOut() throws Exception {
        RSemaphore semaphore = alice.getSemaphore(KEY);
        semaphore.trySetPermits(5);
        semaphore.acquire(3);
        semaphore.release();

        assertThat(theLock().get("kind").asText()).isEqualTo("semaphore");
        assertThat(holders()).containsExactly("? x2");
        semaphore.release(2);
        assertThat(sim.query("LOCKS")).isEmpty();
    }

    @Test
    void soDoesOneWithNamedPermits() throws Exception {
        RPermitExpirableSemaphore semaphore = alice.getPermitExpirableSemaphore(KEY);
        semaphore.trySetPermits(5);
        String first = semaphore.acquire();
        String second = semaphore.acquire();
        assertThat(holders()).containsExactly("? x2");

        semaphore.release(first);
        assertThat(holders()).containsExactly("? x1");
        semaphore.release(second);
        assertThat(sim.query("LOCKS")).isEmpty();
    }

    @Test
    void objectsThatAreNoLocksStayOutOfIt() {
        alice.getMap("map").putIfAbsent("field", 1);
        alice.getMap("map").addAndGet("field", 1);
        alice.getMap("map").remove("absent", 1);
        alice.getMap("map").replace("absent", 1);
        alice.getMapCache("cache").put("field", "value", 1, MINUTES);
        alice.getMapCache("cache").putIfAbsent("field", "other", 1, MINUTES);
        alice.getSetCache("set").add("member", 1, MINUTES);
        alice.getAtomicLong("counter").compareAndSet(0, 5);
        alice.getBucket("page").trySet(new ArrayList<>(List.of("cached")));
        alice.getCountDownLatch("gate").trySetCount(2);
        alice.getCountDownLatch("gate").countDown();
        alice.getRateLimiter("rate").trySetRate(RateType.OVERALL, 5, 1, RateIntervalUnit.MINUTES);
        alice.getRateLimiter("rate").acquire();

        assertThat(sim.query("STATS")).isEmpty();
    }
}
