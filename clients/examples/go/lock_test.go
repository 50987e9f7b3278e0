package example

import (
	"testing"
	"time"

	"github.com/go-redsync/redsync/v4"
	pools "github.com/go-redsync/redsync/v4/redis"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

// Redsync gives each request a twentieth of the lease, in real time.
var lease = redsync.WithExpiry(time.Minute)

func TestLeaseShorterThanTheWork(t *testing.T) {
	sim := Start(t)
	cluster := redis.NewClusterClient(&redis.ClusterOptions{Addrs: sim.Nodes})
	locks := redsync.New(goredis.NewPool(cluster))
	first, second := locks.NewMutex("order:42", lease), locks.NewMutex("order:42", lease)

	require.NoError(t, first.Lock())
	sim.Do("ADVANCE 61s")
	require.NoError(t, second.TryLock())
	sim.Do("ADVANCE 1s")
	released, _ := first.Unlock()

	require.False(t, released)
	sim.Verify("two-holders", "lost-lock")
}

// go-redsync/redsync#149: masters without persistence restart one after another.
func TestRollingRestartLosesARedlock(t *testing.T) {
	sim, mutex := lockOnThreeMasters(t)

	require.True(t, extendsAfterRestart(sim, mutex, "n1"))
	require.False(t, extendsAfterRestart(sim, mutex, "n2"))

	sim.Verify("lost-lock")
}

func TestRollingRestartIsSurvivedIfExtendingAlsoSets(t *testing.T) {
	sim, mutex := lockOnThreeMasters(t, redsync.WithSetNXOnExtend())

	for _, node := range []string{"n1", "n2", "n3"} {
		require.True(t, extendsAfterRestart(sim, mutex, node))
	}

	released, err := mutex.Unlock()
	require.True(t, released, err)
	sim.Verify()
}

func lockOnThreeMasters(t *testing.T, options ...redsync.Option) (*Sim, *redsync.Mutex) {
	sim := Start(t, "--topology=redlock", "--masters=3")
	var masters []pools.Pool
	for _, addr := range sim.Nodes {
		masters = append(masters, goredis.NewPool(redis.NewClient(&redis.Options{Addr: addr})))
	}
	mutex := redsync.New(masters...).NewMutex("leader", append(options, lease)...)
	require.NoError(t, mutex.Lock())
	return sim, mutex
}

func extendsAfterRestart(sim *Sim, mutex *redsync.Mutex, node string) bool {
	sim.Do("RESTART " + node + " EMPTY")
	sim.Do("ADVANCE 10s")
	extended, _ := mutex.Extend()
	return extended
}
