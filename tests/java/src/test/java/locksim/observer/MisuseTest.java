package locksim.observer;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import locksim.harness.Configs;
import locksim.harness.Worker;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.redisson.api.RBucket;
import org.redisson.api.RedissonClient;
import org.redisson.client.codec.StringCodec;
import org.redisson.config.Config;

/** {@code unlock-not-held}, {@code type-clash}, {@code foreign-release} and {@code unfired-rule}. */
class MisuseTest extends Fixture {
    @EachKind
    void anUnlockAfterAFailedTry(Kind kind) throws Exception {
        kind.of(alice).lock(30, SECONDS);
        assertThat(kind.of(bob).tryLock()).isFalse();
        assertThat(sim.verdict()).isEmpty();

        unlockRegardless(kind.of(bob));

        kind.of(alice).unlock();
        sim.expect("warning unlock-not-held");
    }

    @EachKind
    void aLockWhoseNameASetNxLockHolds(Kind kind) throws Exception {
        homeMade(bob).trySet("token", 30, SECONDS);

        // The non-reentrant locks take any error for a second acquire.
        String cause = kind.isReentrant() ? "WRONGTYPE" : "non-reentrant";
        assertThatThrownBy(kind.of(alice)::tryLock).hasStackTraceContaining(cause);

        sim.expect("error type-clash");
        assertThat(sim.query("FINDINGS").get(0).get("owners"))
            .map(JsonNode::asText).containsExactly("token", owner(alice));
    }

    @Test
    void aSetNxLockWhoseNameRedissonHolds() {
        alice.getLock(KEY).lock(30, SECONDS);
        assertThat(homeMade(bob).trySet("token", 30, SECONDS)).isFalse();
        sim.expect("error type-clash");
    }

    @Test
    void twoImplementationsThatNeverMeet() {
        homeMade(bob).trySet("token", 30, SECONDS);
        assertThat(homeMade(bob).compareAndSet("token", null)).isTrue();
        alice.getLock(KEY).lock(30, SECONDS);
        assertThat(sim.query("LOCKS").get(0).get("kind").asText()).isEqualTo("plain");
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aLateReleaseOfAHomeMadeLock(boolean comparesItsToken) {
        // A bare DEL names no owner, so only its connection can give it away.
        Config oneConnection = Configs.lean(sim);
        oneConnection.useClusterServers().setMasterConnectionPoolSize(1);
        RBucket<String> slow = homeMade(sim.connect(oneConnection));
        slow.trySet("slow", 10, SECONDS);
        sim.act("ADVANCE 10s");
        homeMade(bob).trySet("next", 10, SECONDS);

        if (comparesItsToken) {
            assertThat(slow.compareAndSet("slow", null)).isFalse();
            sim.expect(TWO_HOLDERS, LEASE_EXPIRED);
        } else {
            assertThat(slow.delete()).isTrue();
            sim.expect("error foreign-release", TWO_HOLDERS, LEASE_EXPIRED);
        }
    }

    @Test
    void aRuleForOneOwnerWaitsForThatOwner() throws Exception {
        sim.act("ON acquire CLIENT owner:" + owner(bob) + " DO error ERR injected");
        Worker.holding(alice.getLock(KEY), () -> null);
        assertThat(sim.verdict()).containsExactly("warning unfired-rule");

        assertThatThrownBy(bob.getLock(KEY)::lock).hasStackTraceContaining("ERR injected");
    }

    private static RBucket<String> homeMade(RedissonClient client) {
        return client.getBucket(KEY, StringCodec.INSTANCE);
    }
}
