package example

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

// Sim is a locksim server that lasts for one test.
type Sim struct {
	Nodes   []string
	t       *testing.T
	control *redis.Client
}

// Start runs `locksim serve` on free ports, with a clock that moves only when advanced.
func Start(t *testing.T, flags ...string) *Sim {
	serve := []string{"serve", "--port=0", "--json", "--clock=manual", "--exit-with-stdin"}
	server := exec.Command(cmp.Or(os.Getenv("LOCKSIM_BINARY"), "locksim"), append(serve, flags...)...)
	stdin, err := server.StdinPipe()
	require.NoError(t, err)
	stdout, err := server.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, server.Start())
	t.Cleanup(func() {
		require.NoError(t, stdin.Close())
		require.NoError(t, server.Wait())
	})

	var ready struct {
		Control string
		Nodes   []struct{ Addr string }
	}
	require.NoError(t, json.NewDecoder(stdout).Decode(&ready))
	sim := &Sim{t: t, control: redis.NewClient(&redis.Options{Addr: ready.Control})}
	t.Cleanup(func() { require.NoError(t, sim.control.Close()) })
	for _, node := range ready.Nodes {
		sim.Nodes = append(sim.Nodes, node.Addr)
	}
	return sim
}

// Do performs an action and returns its answer.
func (sim *Sim) Do(action string) string {
	answer, err := sim.control.Do(context.Background(), "SIM", action).Text()
	require.NoError(sim.t, err)
	return answer
}

// Verify fails the test unless the kinds of its error findings are exactly these.
func (sim *Sim) Verify(expected ...string) {
	answer := sim.Do("VERIFY")
	var findings []struct{ Kind, Severity string }
	require.NoError(sim.t, json.Unmarshal([]byte(answer), &findings))
	var kinds []string
	for _, finding := range findings {
		if finding.Severity == "error" && !slices.Contains(kinds, finding.Kind) {
			kinds = append(kinds, finding.Kind)
		}
	}
	require.ElementsMatch(sim.t, expected, kinds, answer)
}
