package locksim.observer;

import static java.util.concurrent.TimeUnit.MINUTES;
import static java.util.concurrent.TimeUnit.SECONDS;
import static locksim.harness.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;

/** {@code lost-lock} and {@code two-holders}, for each way to lose a lock. */
class LostLockTest extends Fixture {
    @EachKind
    void aLeaseShorterThanTheWork(Kind kind) throws Exception {
        RLock slow = kind.of(alice);
        slow.lock(10, SECONDS);
        sim.act("ADVANCE 10s");
        assertThat(kind.of(bob).tryLock(0, 10, SECONDS)).isTrue();
        assertThat(sim.verdict()).isEmpty();

        unlockRegardless(slow);

        sim.expect(TWO_HOLDERS, LEASE_EXPIRED);
        assertThat(sim.query("FINDINGS").get(0).get("owners"))
            .map(JsonNode::asText).containsExactly(owner(alice), owner(bob));
    }

    @EachKind
    void aLeaseThatIsJustLongEnough(Kind kind) throws Exception {
        RLock slow = kind.of(alice);
        slow.lock(10, SECONDS);
        sim.act("ADVANCE 9999ms");
        assertThat(kind.of(bob).tryLock()).isFalse();

        slow.unlock();

        assertThat(kind.of(bob).tryLock(0, 10, SECONDS)).isTrue();
    }

    @EachKind
    void aLateUnlockWithoutARival(Kind kind) throws Exception {
        RLock slow = kind.of(alice);
        slow.lock(10, SECONDS);
        sim.act("ADVANCE 10s");

        unlockRegardless(slow);

        sim.expect(LEASE_EXPIRED);
    }

    @EachKind
    void leasesThatAreLeftToExpireOnPurpose(Kind kind) throws Exception {
        for (RedissonClient first : List.of(alice, bob, bob, alice)) {
            assertThat(kind.of(first).tryLock(0, 10, SECONDS)).isTrue();
            assertThat(kind.of(first == alice ? bob : alice).tryLock(0, 10, SECONDS)).isFalse();
            sim.act("ADVANCE 10s");
        }
    }

    @EachKind
    void aWatchdogThatFindsItsKeyDeleted(Kind kind) throws Exception {
        eagerlyRenewed(kind).lock();
        awaitRenewal();

        bob.getKeys().delete(KEY);

        sim.expect("error lost-lock deleted");
        await("a renewal misses").until(() -> !sim.verdict().isEmpty());
    }

    @Test
    void aReaderWhoseLeaseEndedBeforeAWriterCame() throws Exception {
        RLock reader = alice.getReadWriteLock(KEY).readLock();
        reader.lock(10, SECONDS);
        sim.act("ADVANCE 10s");
        assertThat(bob.getReadWriteLock(KEY).writeLock().tryLock(0, 10, SECONDS)).isTrue();

        unlockRegardless(reader);

        sim.expect(TWO_HOLDERS, LEASE_EXPIRED);
    }

    @Test
    void aReadersWatchdogThatFindsItsKeyDeleted() {
        eagerRenewer().getReadWriteLock(KEY).readLock().lock();
        awaitRenewal();

        bob.getKeys().delete(KEY);

        sim.expect("error lost-lock deleted");
        await("a renewal misses").until(() -> !sim.verdict().isEmpty());
    }

    @Test
    void aMasterThatRestartsEmpty() throws Exception {
        alice.getLock(KEY).lock(1, MINUTES);
        sim.act("RESTART master:" + KEY + " EMPTY");

        assertThat(bob.getLock(KEY).tryLock(0, 1, MINUTES)).isTrue();
        unlockRegardless(alice.getLock(KEY));

        sim.expect("error two-holders restart", "error lost-lock restart");
    }

    @Test
    void aMasterThatRestartsWithItsData() {
        alice.getLock(KEY).lock(1, MINUTES);
        sim.act("RESTART master:" + KEY);

        assertThat(bob.getLock(KEY).tryLock()).isFalse();
        alice.getLock(KEY).unlock();
    }

    @Test
    void aSlotThatMovesWhileItsLockIsHeld() {
        alice.getLock(KEY).lock(1, MINUTES);
        sim.act("MIGRATE key:" + KEY + " n3");

        // Redisson can throw in the moment when it has the slot on neither master.
        await("the rival is refused").ignoreExceptions().until(() -> !bob.getLock(KEY).tryLock());
        assertThat(sim.query("LOCKS").get(0).get("node").asText()).isEqualTo("n3");
        await("the holder unlocks").ignoreExceptions().untilAsserted(alice.getLock(KEY)::unlock);
    }

    @Test
    void aLockThatIsForcedOpenUnderItsHolder() {
        alice.getLock(KEY).lock(1, MINUTES);
        assertThat(bob.getLock(KEY).forceUnlock()).isTrue();

        unlockRegardless(alice.getLock(KEY));

        sim.expect("warning lost-lock forced");
    }

    @Test
    void aDeadHoldersLockThatIsTakenOverAfterItsLease() throws Exception {
        RedissonClient doomed = eagerRenewer();
        doomed.getLock(KEY).lock();
        awaitRenewal();
        doomed.shutdown(0, 5, SECONDS);

        sim.act("ADVANCE 150ms");

        assertThat(bob.getLock(KEY).tryLock(0, 10, SECONDS)).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"10, " + TWO_HOLDERS + ";" + LEASE_EXPIRED, "70, warning observer-limit"})
    void aLateUnlockAfterManyOtherHolds(int others, String findings) throws Exception {
        RLock lock = alice.getLock(KEY);
        lock.lock(1, SECONDS);
        for (long thread = 1000; thread < 1000 + others; thread++) {
            sim.act("ADVANCE 1s");
            bob.getLock(KEY).lockAsync(1, SECONDS, thread).get();
        }

        unlockRegardless(lock);

        sim.expect(findings.split(";"));
    }
}
