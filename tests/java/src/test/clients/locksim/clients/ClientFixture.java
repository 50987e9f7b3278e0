package locksim.clients;

import static locksim.harness.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import locksim.harness.Locksim;

/** The story that each client goes through. */
abstract class ClientFixture {
    static final String KEY = "order:42";
    static final String PLANNED = "FAILOVER master:" + KEY;
    static final String CRASH = "KILL master:" + KEY + "; ADVANCE 17s";
    static final String RELEASE = "return redis.call('getdel', KEYS[1])";

    /** {@code acquire} sets the key to "alice" unless it is there; {@code release} runs the script. */
    static void assertKeepsItsLock(
        Locksim sim, String failover, BooleanSupplier acquire, Supplier<Object> release) {
        assertThat(acquire.getAsBoolean()).isTrue();

        sim.act(failover);

        await("the client recovers").ignoreExceptions().until(() -> !acquire.getAsBoolean());
        assertThat(release.get()).isEqualTo("alice");
    }
}
