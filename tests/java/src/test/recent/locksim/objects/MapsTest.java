package locksim.objects;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static locksim.harness.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLocalCachedMap;
import org.redisson.api.RMap;
import org.redisson.api.RMapCache;
import org.redisson.api.RedissonClient;
import org.redisson.api.map.event.EntryCreatedListener;
import org.redisson.api.map.event.EntryExpiredListener;
import org.redisson.api.options.LocalCachedMapOptions;
import org.redisson.spring.cache.CacheConfig;
import org.redisson.spring.cache.RedissonSpringCacheManager;
import org.springframework.cache.Cache;

class MapsTest extends ObjectFixture {
    @Test
    void aMapIsSharedAndItsConditionalWritesHold() {
        RMap<String, Integer> mine = alice.getMap("stock");
        RMap<String, Integer> theirs = bob.getMap("stock");
        mine.putAll(Map.of("bolts", 1, "nuts", 2, "pins", 3));

        assertThat(theirs.putIfAbsent("bolts", 9)).isEqualTo(1);
        assertThat(theirs.replace("nuts", 9, 0)).isFalse();
        assertThat(theirs.addAndGet("nuts", 5)).isEqualTo(7);
        assertThat(theirs.remove("pins")).isEqualTo(3);

        assertThat(mine.readAllMap()).isEqualTo(Map.of("bolts", 1, "nuts", 7));
        assertThat(mine.keySet().stream().toList()).containsExactlyInAnyOrder("bolts", "nuts");
    }

    @Test
    void aMapCacheEntryExpiresAndListenersHearOfIt() {
        List<String> heard = new CopyOnWriteArrayList<>();
        RMapCache<String, String> theirs = bob.getMapCache("sessions");
        theirs.addListener((EntryCreatedListener<String, String>) event -> heard.add("+" + event.getKey()));
        theirs.addListener((EntryExpiredListener<String, String>) event -> heard.add("-" + event.getKey()));
        RMapCache<String, String> mine = alice.getMapCache("sessions");

        mine.put("lasting", "a");
        mine.put("brief", "b", 100, MILLISECONDS);

        await("the eviction task announces the expiry").untilAsserted(() ->
            assertThat(heard).containsExactlyInAnyOrder("+lasting", "+brief", "-brief"));
        assertThat(theirs.readAllMap()).isEqualTo(Map.of("lasting", "a"));
    }

    @Test
    void aWriteInvalidatesAnotherClientsLocalCache() {
        RLocalCachedMap<String, String> theirs = prices(bob);
        theirs.put("tea", "cheap");
        assertThat(theirs.getCachedMap()).containsEntry("tea", "cheap");

        prices(alice).put("tea", "dear");

        await("the local copy is dropped").until(() -> theirs.getCachedMap().isEmpty());
        assertThat(theirs.get("tea")).isEqualTo("dear");
    }

    @Test
    void aSpringCacheLoadsOnceUntilItIsEvicted() {
        Cache mine = new RedissonSpringCacheManager(alice).getCache("users");
        Cache theirs = new RedissonSpringCacheManager(bob).getCache("users");
        AtomicInteger loads = new AtomicInteger();

        assertThat(mine.get("ann", loads::incrementAndGet)).isEqualTo(1);
        assertThat(theirs.get("ann", loads::incrementAndGet)).isEqualTo(1);
        theirs.evict("ann");

        assertThat(mine.get("ann", loads::incrementAndGet)).isEqualTo(2);
    }

    @Test
    void aSpringCacheEntryEndsWithItsTimeToLive() {
        var configs = Map.of("quotes", new CacheConfig(2000, 0));
        Cache cache = new RedissonSpringCacheManager(alice, configs).getCache("quotes");

        cache.put("gold", "high");

        assertThat(cache.get("gold", String.class)).isEqualTo("high");
        await("the entry expires").until(() -> cache.get("gold") == null);
    }

    private static RLocalCachedMap<String, String> prices(RedissonClient client) {
        return client.getLocalCachedMap(LocalCachedMapOptions.<String, String>name("prices"));
    }
}
