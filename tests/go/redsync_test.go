package clients

import (
	"testing"
	"time"

	"github.com/go-redsync/redsync/v4"
	"github.com/go-redsync/redsync/v4/redis"
	"github.com/go-redsync/redsync/v4/redis/goredis/v9"
	"github.com/stretchr/testify/require"
)

// mutex is redsync's lock on every master, with connections of its own and a one-minute lease.
func (sim *locksim) mutex(owner, name string, options ...redsync.Option) *redsync.Mutex {
	var pools []redis.Pool
	for _, addr := range sim.addrs("master") {
		pools = append(pools, goredis.NewPool(sim.connect(addr)))
	}
	token := redsync.WithGenValueFunc(func() (string, error) { return owner, nil })
	return redsync.New(pools...).NewMutex(name, append(options, token, redsync.WithExpiry(time.Minute))...)
}

func (sim *locksim) held(owner, name string, options ...redsync.Option) *redsync.Mutex {
	mutex := sim.mutex(owner, name, options...)
	require.NoError(sim.t, mutex.TryLock())
	return mutex
}

func worked(ok bool, _ error) bool { return ok }

// Each story holds on one master and on a majority of five.
var stories = map[string]func(*testing.T, *locksim){
	"the table shows the holder": func(t *testing.T, sim *locksim) {
		alice := sim.held("alice", key)
		sim.act("ADVANCE 20s")
		locks := query[struct {
			Kind    string
			Holders []struct{ Owner string }
			TTL     int `json:"ttl_ms"`
		}](sim, "LOCKS")
		require.Len(t, locks, 1)
		require.Equal(t, len(sim.Nodes) > 1, locks[0].Kind == "redlock")
		require.Equal(t, "alice", locks[0].Holders[0].Owner)
		require.Equal(t, 40_000, locks[0].TTL)
		require.True(t, worked(alice.Unlock()))
		require.Empty(t, query[any](sim, "LOCKS"))
	},
	"a failed try, which redsync undoes with a release": func(t *testing.T, sim *locksim) {
		alice := sim.held("alice", key)
		require.Error(t, sim.mutex("bob", key).TryLock())
		require.True(t, worked(alice.Unlock()))
		sim.held("carol", key)
		require.Error(t, sim.mutex("dave", key, redsync.WithTries(4), redsync.WithRetryDelay(0)).Lock())
		sim.expect()
	},
	"a late unlock": func(t *testing.T, sim *locksim) {
		alice := sim.held("alice", key)
		sim.act("ADVANCE 1m")
		sim.held("bob", key)
		sim.expect()
		require.False(t, worked(alice.Unlock()))
		sim.expect("two-holders lease-expired", "lost-lock lease-expired")
	},
	"a late extension": func(t *testing.T, sim *locksim) {
		alice := sim.held("alice", key)
		sim.act("ADVANCE 1m")
		require.False(t, worked(alice.Extend()))
		sim.expect("lost-lock lease-expired")
	},
	"a timely extension is a leak until the unlock": func(t *testing.T, sim *locksim) {
		alice := sim.held("alice", key)
		sim.act("ADVANCE 59999ms")
		require.True(t, worked(alice.Extend()))
		require.Equal(t, 1, query[struct{ Renewals int }](sim, "STATS")[0].Renewals)
		sim.expect("leaked-lock")
		sim.act("ADVANCE 59999ms")
		require.True(t, worked(alice.Unlock()))
		sim.expect()
	},
	"leases left to expire": func(t *testing.T, sim *locksim) {
		for _, owner := range []string{"alice", "bob", "carol"} {
			sim.held(owner, key)
			sim.act("ADVANCE 1m")
		}
		sim.expect()
	},
	"a name that a hash lock holds": func(t *testing.T, sim *locksim) {
		take := `if redis.call('exists', KEYS[1]) == 0 then redis.call('hset', KEYS[1], ARGV[1], 1) end
			return redis.call('pexpire', KEYS[1], 9000)`
		for _, addr := range sim.addrs("master") {
			require.NoError(t, sim.connect(addr).Eval(t.Context(), take, []string{key}, "service:1").Err())
		}
		sim.expect()
		require.Error(t, sim.mutex("bob", key).TryLock())
		sim.expect("type-clash")
	},
	"crossed tries": func(t *testing.T, sim *locksim) {
		sim.held("alice", "a")
		sim.held("bob", "b")
		persistent := []redsync.Option{redsync.WithTries(4), redsync.WithRetryDelay(0)}
		require.Error(t, sim.mutex("alice", "b", persistent...).Lock())
		sim.expect()
		require.Error(t, sim.mutex("bob", "a", persistent...).Lock())
		sim.expect("suspected-deadlock")
	},
	"opposite orders, since a token is no thread": func(t *testing.T, sim *locksim) {
		nest := func(owner, outer, inner string) {
			for _, mutex := range []*redsync.Mutex{sim.held(owner, outer), sim.held(owner, inner)} {
				require.True(t, worked(mutex.Unlock()))
			}
		}
		nest("alice", "a", "b")
		nest("bob", "b", "a")
		sim.expect()
	},
}

func TestRedsync(t *testing.T) {
	for _, topology := range []string{"standalone", "redlock"} {
		for name, story := range stories {
			t.Run(topology+"/"+name, func(t *testing.T) { story(t, serve(t, topology)) })
		}
	}
}

func TestAnUnlockWithATokenThatNeverHeldTheLock(t *testing.T) {
	sim := serve(t, "standalone")
	require.True(t, worked(sim.held("alice", key).Unlock()))
	require.False(t, worked(sim.mutex("", key, redsync.WithValue("mallory")).Unlock()))
	sim.expect("unlock-not-held")
}

func TestALateBareDeleteReleasesAnothersLock(t *testing.T) {
	sim := serve(t, "standalone")
	client := sim.connect(sim.Nodes[0].Addr)
	require.NoError(t, redsync.New(goredis.NewPool(client)).NewMutex(key, redsync.WithExpiry(time.Minute)).Lock())
	sim.act("ADVANCE 1m")
	sim.held("bob", key)

	require.NoError(t, client.Del(t.Context(), key).Err())

	sim.expect("foreign-release", "two-holders lease-expired", "lost-lock lease-expired")
}

func TestRedlockSurvivesTheLossOfAMinority(t *testing.T) {
	for _, fault := range []string{"RESTART n1 EMPTY; RESTART n2 EMPTY", "KILL n1; SKEW n2 +1m"} {
		sim := serve(t, "redlock")
		alice := sim.held("alice", key)
		sim.act(fault)

		require.Error(t, sim.mutex("bob", key).TryLock())
		require.True(t, worked(alice.Extend()))
		require.True(t, worked(alice.Unlock()))
		sim.expect()
	}
}

func TestRedlockIsLostWithItsMajority(t *testing.T) {
	for cause, fault := range map[string]string{
		"restart":       "RESTART n1 EMPTY; RESTART n2 EMPTY; RESTART n3 EMPTY",
		"lease-expired": "SKEW n1 +1m; SKEW n2 +1m; SKEW n3 +1m",
	} {
		sim := serve(t, "redlock")
		alice := sim.held("alice", key)
		sim.act(fault)

		sim.held("bob", key)
		require.False(t, worked(alice.Unlock()))
		sim.expect("two-holders "+cause, "lost-lock "+cause)
	}
}

// Masters restart empty one after another, with an extension between each two.
func TestRedlockInARollingRestart(t *testing.T) {
	for _, retakes := range []bool{true, false} {
		sim := serve(t, "redlock")
		var options []redsync.Option
		if retakes {
			options = append(options, redsync.WithSetNXOnExtend())
		}
		alice, isHeld := sim.held("alice", key, options...), true
		for _, node := range []string{"n1", "n2", "n3", "n4"} {
			sim.act("ADVANCE 10s; RESTART " + node + " EMPTY")
			isHeld = isHeld && worked(alice.Extend())
		}

		require.Equal(t, retakes, isHeld)
		if retakes {
			require.True(t, worked(alice.Unlock()))
			sim.expect()
		} else {
			sim.expect("lost-lock restart")
		}
	}
}
