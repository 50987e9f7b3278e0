package locksim.redisson;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import locksim.harness.Configs;
import locksim.harness.Locksim;
import locksim.harness.Worker;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.redisson.api.RFencedLock;

class FencedLockTest {
    @AutoClose
    private final Locksim sim = Locksim.serve();

    @Test
    void eachGrantCarriesAHigherToken() throws Exception {
        RFencedLock held = sim.connect(Configs.cluster(sim)).getFencedLock("fence");
        RFencedLock wanted = sim.connect(Configs.cluster(sim)).getFencedLock("fence");
        assertThat(held.lockAndGetToken()).isEqualTo(1);
        assertThat(wanted.tryLockAndGetToken(50, MILLISECONDS)).isNull();
        Worker<Long> waiter = Worker.blockedOn(wanted, wanted::getToken);

        held.unlock();

        assertThat(waiter.result()).isEqualTo(2);
        assertThat(held.lockAndGetToken()).isEqualTo(3);
        held.unlock();
    }
}
