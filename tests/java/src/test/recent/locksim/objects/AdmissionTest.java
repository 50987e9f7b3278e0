package locksim.objects;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.redisson.api.RBloomFilter;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RateType;

class AdmissionTest extends ObjectFixture {
    @Test
    void aBloomFilterKnowsWhatWasAdded() {
        RBloomFilter<String> mine = alice.getBloomFilter("seen");
        RBloomFilter<String> theirs = bob.getBloomFilter("seen");
        assertThat(mine.tryInit(1000, 0.001)).isTrue();
        assertThat(theirs.tryInit(1000, 0.001)).isFalse();

        assertThat(mine.add(List.of("a", "b", "c"))).isEqualTo(3);

        assertThat(theirs.contains("b")).isTrue();
        assertThat(theirs.contains("z")).isFalse();
        assertThat(theirs.count()).isEqualTo(3);
    }

    @Test
    void clientsShareARateLimitersPermits() {
        RRateLimiter mine = alice.getRateLimiter("hourly");
        RRateLimiter theirs = bob.getRateLimiter("hourly");
        mine.trySetRate(RateType.OVERALL, 3, Duration.ofHours(1));

        assertThat(mine.tryAcquire(2)).isTrue();
        assertThat(theirs.tryAcquire(2)).isFalse();
        assertThat(theirs.tryAcquire()).isTrue();
        assertThat(mine.availablePermits()).isZero();
    }

    @Test
    void aRateLimitersPermitsComeBack() {
        RRateLimiter limiter = alice.getRateLimiter("brisk");
        limiter.trySetRate(RateType.OVERALL, 1, Duration.ofMillis(300));

        assertThat(limiter.tryAcquire()).isTrue();
        assertThat(limiter.tryAcquire(Duration.ofSeconds(15))).isTrue();
    }
}
