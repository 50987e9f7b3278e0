package locksim.observer;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;
import static locksim.harness.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.function.Function;
import java.util.stream.Stream;
import locksim.harness.Worker;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.redisson.api.RLock;
import org.redisson.api.RReadWriteLock;
import org.redisson.api.RedissonClient;

/** {@code deadlock}, {@code suspected-deadlock} and {@code lock-order}. */
class DeadlockTest extends Fixture {
    private static final String SUSPECTED = "warning suspected-deadlock";

    private final CyclicBarrier bothHold = new CyclicBarrier(2);

    /** Holds one lock and then waits for another, until it is interrupted. */
    private Worker<Boolean> cross(RedissonClient client, String first, String second, boolean tells) {
        return Worker.start(() -> Worker.holding(client.getLock(first), () -> {
            bothHold.await();
            if (tells) {
                sim.act("TELL " + owner(client) + " WAITS " + second + " forever");
            }
            client.getLock(second).lockInterruptibly();
            return true;
        }));
    }

    private static void nest(RedissonClient client, String... names) {
        List<RLock> locks = Stream.of(names).map(client::getLock).toList();
        locks.forEach(RLock::lock);
        locks.forEach(RLock::unlock);
    }

    @ParameterizedTest
    @CsvSource({"true, error deadlock", "false, " + SUSPECTED})
    void aCycleIsADeadlockOnlyIfTheWaitsAreKnownToBeEndless(boolean tells, String finding) {
        cross(eagerRenewer(), "a", "b", tells);
        cross(eagerRenewer(), "b", "a", tells);

        sim.expect(finding, "error leaked-lock", "error leaked-lock");
        await("the cycle is found").untilAsserted(sim::verify);
        assertThat(sim.query("FINDINGS").get(0).get("locks"))
            .map(JsonNode::asText).containsExactlyInAnyOrder("a", "b");
    }

    @Test
    void crossedTriesThatTimeOutAreNoError() throws Exception {
        Function<List<RLock>, Worker<Boolean>> tryCrossed = locks -> Worker.start(() ->
            Worker.holding(locks.get(0), () -> {
                bothHold.await();
                boolean acquired = locks.get(1).tryLock(200, MILLISECONDS);
                bothHold.await();
                return acquired;
            }));
        var first = tryCrossed.apply(List.of(alice.getLock("a"), alice.getLock("b")));
        var second = tryCrossed.apply(List.of(bob.getLock("b"), bob.getLock("a")));

        assertThat(List.of(first.result(), second.result())).containsOnly(false);
        sim.tolerate(SUSPECTED);
    }

    @Test
    void aChainOfWaitersIsNoCycle() throws Exception {
        RLock last = alice.getLock("b");
        last.lock();
        Worker<Boolean> middle = Worker.blockedIn(() ->
            Worker.holding(bob.getLock("a"), () -> Worker.holding(bob.getLock("b"), () -> true)));
        Worker<Boolean> first = Worker.blockedOn(alice.getLock("a"), () -> true);

        last.unlock();

        assertThat(middle.result() && first.result()).isTrue();
    }

    @Test
    void aReaderThatAsksToWriteWaitsForItself() throws Exception {
        RReadWriteLock lock = alice.getReadWriteLock(KEY);
        Worker.blockedIn(() -> {
            lock.readLock().lock(1, MINUTES);
            return lock.writeLock().tryLock(1, MINUTES);
        });
        sim.expect(SUSPECTED);
    }

    @Test
    void oppositeOrdersThatDidNotMeet() {
        nest(alice, "a", "b");
        nest(bob, "b", "a");
        sim.expect("warning lock-order");
    }

    @Test
    void oneAgreedOrder() {
        nest(alice, "a", "b", "c");
        nest(bob, "a", "c");
    }

    @Test
    void oppositeOrdersUnderOneOuterLock() {
        nest(alice, "outer", "a", "b");
        nest(bob, "outer", "b", "a");
    }
}
