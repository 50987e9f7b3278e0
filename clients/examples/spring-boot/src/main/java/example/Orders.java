package example;

import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import org.redisson.api.RLock;
import org.redisson.api.RedissonClient;
import org.springframework.stereotype.Service;

@Service
public class Orders {
    private final RedissonClient redisson;

    public Orders(RedissonClient redisson) {
        this.redisson = redisson;
    }

    /** Returns the payment's receipt, or "busy" if another instance is at work on the order. */
    public String pay(int order, Callable<String> payment) throws Exception {
        RLock lock = redisson.getLock("order:" + order);
        if (!lock.tryLock(5, TimeUnit.SECONDS)) {
            return "busy";
        }
        try {
            return payment.call();
        } finally {
            lock.unlock();
        }
    }
}
