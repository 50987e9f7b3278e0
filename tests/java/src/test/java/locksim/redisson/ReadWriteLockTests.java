package locksim.redisson;

import static locksim.harness.Conditions.await;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.concurrent.CyclicBarrier;
import locksim.harness.Worker;
import org.junit.jupiter.api.Test;
import org.redisson.api.RLock;
import org.redisson.api.RReadWriteLock;

interface ReadWriteLockTests extends TwoClients {
    @Test
    default void aWriterWaitsForTheLastReader() throws Exception {
        RLock first = alice().getReadWriteLock("shared").readLock();
        RLock second = bob().getReadWriteLock("shared").readLock();
        RLock write = bob().getReadWriteLock("shared").writeLock();
        first.lock();
        assertThat(second.tryLock()).isTrue();
        Worker<Boolean> writer = Worker.blockedOn(write, write::isHeldByCurrentThread);

        first.unlock();
        assertThat(alice().getReadWriteLock("shared").writeLock().tryLock()).isFalse();
        writer.assertStillWaiting();
        second.unlock();

        assertThat(writer.result()).isTrue();
    }

    @Test
    default void readersEnterTogetherWhenTheWriterLeaves() throws Exception {
        RLock write = alice().getReadWriteLock("written").writeLock();
        write.lock();
        CyclicBarrier bothInside = new CyclicBarrier(2);
        var first = Worker.blockedOn(alice().getReadWriteLock("written").readLock(), bothInside::await);
        var second = Worker.blockedOn(bob().getReadWriteLock("written").readLock(), bothInside::await);

        write.unlock();

        assertThat(List.of(first.result(), second.result())).containsExactlyInAnyOrder(0, 1);
    }

    @Test
    default void aWriterCanDowngrade() {
        RReadWriteLock mine = alice().getReadWriteLock("downgraded");
        RReadWriteLock theirs = bob().getReadWriteLock("downgraded");
        mine.writeLock().lock();
        mine.readLock().lock();
        assertThat(theirs.readLock().tryLock()).isFalse();

        mine.writeLock().unlock();

        assertThat(theirs.writeLock().tryLock()).isFalse();
        assertThat(theirs.readLock().tryLock()).isTrue();
        mine.readLock().unlock();
        theirs.readLock().unlock();
    }
}
