package clients

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"
)

const (
	password = "open-sesame"
	key      = "order:42"
	planned  = "FAILOVER master:" + key
	crash    = "KILL master:" + key + "; ADVANCE 17s"
)

// locksim is a `locksim serve` child process on free ports and a manual clock.
type locksim struct {
	t       *testing.T
	control *redis.Client
	Control string
	Nodes   []struct{ Addr, Role string }
}

func serve(t *testing.T, topology string) *locksim {
	binary, isSet := os.LookupEnv("LOCKSIM_BINARY")
	if !isSet {
		binary = "../../target/debug/locksim"
	}
	flags := "serve --port 0 --json --exit-with-stdin --clock manual --password " + password
	process := exec.Command(binary, append(strings.Fields(flags), "--topology", topology)...)
	stdin, err := process.StdinPipe()
	require.NoError(t, err)
	stdout, err := process.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, process.Start())
	t.Cleanup(func() {
		require.NoError(t, stdin.Close())
		require.NoError(t, process.Wait())
	})
	sim := &locksim{t: t}
	require.NoError(t, json.NewDecoder(stdout).Decode(sim))
	sim.control = sim.connect(sim.Control)
	return sim
}

// connect returns a client that tries each command once, and is closed with the test.
func (sim *locksim) connect(addr string) *redis.Client {
	options := redis.Options{Addr: addr, Password: password, MaxRetries: -1, DialerRetries: 1}
	client := redis.NewClient(&options)
	sim.t.Cleanup(func() { require.NoError(sim.t, client.Close()) })
	return client
}

func (sim *locksim) addrs(role string) (addrs []string) {
	for _, node := range sim.Nodes {
		if node.Role == role {
			addrs = append(addrs, node.Addr)
		}
	}
	return addrs
}

// act performs actions that are separated by semicolons.
func (sim *locksim) act(actions string) {
	for action := range strings.SplitSeq(actions, ";") {
		require.NoError(sim.t, sim.control.Do(sim.t.Context(), "SIM", action).Err())
	}
}

func query[Row any](sim *locksim, action string) (rows []Row) {
	answer, err := sim.control.Do(sim.t.Context(), "SIM", action).Text()
	require.NoError(sim.t, err)
	require.NoError(sim.t, json.Unmarshal([]byte(answer), &rows))
	return rows
}

// expect checks that VERIFY gives just these findings, each as its kind and any cause.
func (sim *locksim) expect(findings ...string) {
	sim.t.Helper()
	rows := query[struct{ Kind, Cause, Message string }](sim, "VERIFY")
	var found []string
	for _, row := range rows {
		found = append(found, strings.TrimSpace(row.Kind+" "+row.Cause))
	}
	require.ElementsMatch(sim.t, findings, found, "%+v", rows)
}
