package clients

import (
	"testing"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

var holder = redis.NewScript("return redis.call('get', KEYS[1])")

func TestCluster(t *testing.T) {
	keepsItsLock(t, "cluster", func(sim *locksim) redis.UniversalClient {
		return redis.NewClusterClient(&redis.ClusterOptions{
			Addrs:                      sim.addrs("master"),
			Password:                   password,
			ClusterStateReloadInterval: 200 * time.Millisecond,
		})
	})
}

func TestSentinel(t *testing.T) {
	keepsItsLock(t, "sentinel", func(sim *locksim) redis.UniversalClient {
		return redis.NewFailoverClient(&redis.FailoverOptions{
			MasterName:       "mymaster",
			SentinelAddrs:    sim.addrs("sentinel"),
			SentinelPassword: password,
			Password:         password,
		})
	})
}

func keepsItsLock(t *testing.T, topology string, connect func(*locksim) redis.UniversalClient) {
	for _, failover := range []string{planned, crash} {
		t.Run(failover, func(t *testing.T) {
			sim, ctx := serve(t, topology), t.Context()
			client := connect(sim)
			defer client.Close()
			require.True(t, client.SetNX(ctx, key, "alice", time.Minute).Val())
			isHeld := func() bool { return holder.Run(ctx, client, []string{key}).Val() == "alice" }
			require.True(t, isHeld())

			sim.act(failover)

			require.Eventually(t, isHeld, 20*time.Second, 10*time.Millisecond)
			require.EqualValues(t, 1, client.Del(ctx, key).Val())
			sim.expect()
		})
	}
}
