package providertest

import (
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"reflect"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/cfn-ecs/internal/sim"
)

const (
	defaultHistories = 300
	shownFailures    = 20
)

// A History plays out the random story that a seed fixes, and returns the first invariant that it breaks. It counts
// what happened in tally, and tells the story to trace unless that is nil.
type History func(seed uint64, tally Tally, trace io.Writer) error

// A Tally counts outcomes by name, to show that a campaign reaches them.
type Tally map[string]int

// Campaign runs the seeds from 1 to CFN_ECS_HISTORIES on all cores, and fails unless each of the outcomes occurs.
// If CFN_ECS_SEED is set, it runs only that seed, with a trace.
func Campaign(t *testing.T, history History, outcomes ...string) {
	if seed := setting(t, "CFN_ECS_SEED", 0); seed != 0 {
		require.NoError(t, history(seed, Tally{}, os.Stdout))
		return
	}
	histories := setting(t, "CFN_ECS_HISTORIES", defaultHistories)
	defer debug.SetGCPercent(debug.SetGCPercent(1000)) // histories keep little and discard much
	failures := make([]error, histories+1)
	tallies := make([]Tally, runtime.GOMAXPROCS(0))
	var workers sync.WaitGroup
	for i := range tallies {
		tallies[i] = Tally{}
		workers.Go(func() {
			for seed := uint64(i + 1); seed <= histories; seed += uint64(len(tallies)) {
				failures[seed] = history(seed, tallies[i], nil)
			}
		})
	}
	workers.Wait()
	reportFailures(t, failures)

	total := Tally{}
	for _, tally := range tallies {
		for name, n := range tally {
			total[name] += n
		}
	}
	for _, name := range slices.Sorted(maps.Keys(total)) {
		t.Logf("%9d %s", total[name], name)
	}
	for _, name := range outcomes {
		require.True(t, total[name] > 0 || histories < defaultHistories, "no history had the outcome %q", name)
	}
}

func reportFailures(t *testing.T, bySeed []error) {
	failed := 0
	for seed, err := range bySeed {
		if err == nil {
			continue
		}
		if failed++; failed <= shownFailures {
			t.Errorf("CFN_ECS_SEED=%d: %v", seed, err)
		}
	}
	t.Logf("%d of %d histories broke an invariant", failed, len(bySeed)-1)
}

func setting(t *testing.T, name string, otherwise uint64) uint64 {
	text := os.Getenv(name)
	if text == "" {
		return otherwise
	}
	n, err := strconv.ParseUint(text, 10, 64)
	require.NoError(t, err, "%s must be a whole number", name)
	return n
}

// RandomSwitches puts each of the simulator's switches on its unlikely side one time in four.
func RandomSwitches(random *rand.Rand) sim.Switches {
	var switches sim.Switches
	for _, field := range reflect.ValueOf(&switches).Elem().Fields() {
		field.SetBool(random.IntN(4) == 0)
	}
	return switches
}
