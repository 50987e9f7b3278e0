package locksim.objects;

import static java.util.concurrent.TimeUnit.HOURS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static locksim.harness.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.redisson.api.RBlockingQueue;
import org.redisson.api.RDelayedQueue;
import org.redisson.api.RDeque;
import org.redisson.api.RQueue;
import org.redisson.api.RStream;
import org.redisson.api.redisnode.RedisNode.InfoSection;
import org.redisson.api.redisnode.RedisNodes;
import org.redisson.api.stream.StreamAddArgs;
import org.redisson.api.stream.StreamCreateGroupArgs;
import org.redisson.api.stream.StreamReadGroupArgs;

class MessagingTest extends ObjectFixture {
    @Test
    void aQueueIsFirstInFirstOut() {
        alice.getQueue("plain").addAll(List.of("a", "b", "c"));
        RQueue<String> queue = bob.getQueue("plain");

        assertThat(queue.poll()).isEqualTo("a");
        assertThat(queue.poll(5)).containsExactly("b", "c");
        assertThat(queue.poll()).isNull();
    }

    @Test
    void aDequeWorksAtBothEnds() {
        RDeque<String> deque = alice.getDeque("ends");
        deque.addLast("b");
        deque.addFirst("a");
        deque.addLast("c");

        assertThat(bob.getDeque("ends").pollLast()).isEqualTo("c");
        assertThat(bob.getDeque("ends").pollFirst()).isEqualTo("a");
        assertThat(deque.readAll()).containsExactly("b");
    }

    @Test
    void anOfferWakesABlockedTaker() throws Exception {
        Future<String> taken = bob.<String>getBlockingQueue("jobs").takeAsync();
        await("the taker blocks").until(this::aClientIsBlocked);
        assertThat(taken).isNotDone();

        alice.getBlockingQueue("jobs").offer("build");

        assertThat(taken.get(15, SECONDS)).isEqualTo("build");
    }

    @Test
    void aDelayedQueueDeliversOnlyWhatIsDue() throws Exception {
        RDelayedQueue<String> delayed = alice.getDelayedQueue(alice.<String>getQueue("reminders"));
        RBlockingQueue<String> due = bob.getBlockingQueue("reminders");

        delayed.offer("later", 1, HOURS);
        delayed.offer("soon", 200, MILLISECONDS);

        assertThat(due.poll(15, SECONDS)).isEqualTo("soon");
        assertThat(due.poll()).isNull();
        assertThat(delayed.readAll()).containsExactly("later");
        delayed.destroy();
    }

    @Test
    void aTopicReachesAnotherClient() {
        List<String> heard = new CopyOnWriteArrayList<>();
        bob.getTopic("news").addListener(String.class, (channel, message) -> heard.add(message));

        alice.getTopic("news").publish("hello");

        await("the message").untilAsserted(() -> assertThat(heard).containsExactly("hello"));
    }

    @Test
    void aStreamEntryGoesToOneConsumerAndIsPendingUntilAcknowledged() {
        RStream<String, String> mine = alice.getStream("orders");
        RStream<String, String> theirs = bob.getStream("orders");
        mine.createGroup(StreamCreateGroupArgs.name("packers").makeStream());
        var id = mine.add(StreamAddArgs.entry("item", "tea"));

        assertThat(theirs.readGroup("packers", "bob", StreamReadGroupArgs.neverDelivered()))
            .isEqualTo(Map.of(id, Map.of("item", "tea")));
        assertThat(mine.readGroup("packers", "alice", StreamReadGroupArgs.neverDelivered())).isEmpty();
        assertThat(mine.getPendingInfo("packers").getConsumerNames()).isEqualTo(Map.of("bob", 1L));

        assertThat(theirs.ack("packers", id)).isEqualTo(1);
        assertThat(mine.getPendingInfo("packers").getTotal()).isZero();
    }

    private boolean aClientIsBlocked() {
        return alice.getRedisNodes(RedisNodes.CLUSTER).getMasters().stream()
            .anyMatch(master -> master.info(InfoSection.CLIENTS).get("blocked_clients").equals("1"));
    }
}
