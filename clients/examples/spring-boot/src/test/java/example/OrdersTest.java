package example;

import static java.time.Duration.ofMinutes;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.github.locksim.LockSim;
import io.github.locksim.LockSimExtension;
import io.github.locksim.Node;
import io.github.locksim.Task;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.redisson.api.RedissonClient;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

@SpringBootTest
class OrdersTest {
    // Spring keeps its context for all tests, so the simulation lasts as long as the JVM.
    static final LockSim SIM = LockSim.start();

    @RegisterExtension
    static final LockSimExtension VERIFY_AND_RESET = LockSimExtension.sharing(SIM);

    @Autowired
    Orders orders;

    @DynamicPropertySource
    static void nodes(DynamicPropertyRegistry properties) {
        properties.add("spring.data.redis.cluster.nodes", () -> SIM.nodes().stream().map(Node::addr).toList());
    }

    @BeforeEach
    void attach(@Autowired RedissonClient redisson) {
        SIM.attach(redisson);
    }

    @Test
    void slowPaymentKeepsAnotherInstanceOut() throws Exception {
        Orders anotherInstance = new Orders(SIM.redisson());
        Task<String> slow = SIM.spawn(() -> orders.pay(42, () -> {
            SIM.work(ofMinutes(2));
            return "paid";
        }));

        SIM.advance(ofMinutes(1));

        assertEquals("busy", anotherInstance.pay(42, () -> "paid twice"));
        assertEquals("paid", slow.join());
    }

    @Test
    void paymentSurvivesAFailover() throws Exception {
        assertEquals("paid", orders.pay(42, () -> {
            SIM.failover("master:order:42");
            SIM.advance(ofMinutes(1));
            return "paid";
        }));
    }
}
