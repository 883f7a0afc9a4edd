package diagnose

import (
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/cfn-ecs/internal/finding"
)

// blinder copies facts, and makes some unknown. It goes by type, so that a new fact is covered without a thought.
type blinder struct {
	*rand.Rand
	rate float64
}

func (b blinder) hides() bool { return b.Float64() < b.rate }

func (b blinder) copy(from reflect.Value) reflect.Value {
	to := reflect.New(from.Type()).Elem()
	switch fact := from.Interface().(type) {
	case Value, Truth, Fact[int]:
		if !b.hides() {
			to.Set(from)
		}
		return to
	case map[Value]ACL:
		acls := map[Value]ACL{}
		for _, id := range slices.SortedFunc(maps.Keys(fact), func(x, y Value) int { return strings.Compare(x.text, y.text) }) {
			if !b.hides() {
				acls[id] = b.copy(reflect.ValueOf(fact[id])).Interface().(ACL)
			}
		}
		return reflect.ValueOf(acls)
	}
	switch from.Kind() {
	case reflect.Interface:
		if policy := b.policy(from.Interface()); policy != nil {
			to.Set(reflect.ValueOf(policy))
		}
	case reflect.Pointer:
		if !from.IsNil() && !b.hides() {
			to.Set(b.copy(from.Elem()).Addr())
		}
	case reflect.Slice:
		for _, item := range from.Seq2() {
			to.Set(reflect.Append(to, b.copy(item)))
		}
	case reflect.Struct:
		for i := range from.NumField() {
			to.Field(i).Set(b.copy(from.Field(i)))
		}
		if items := to.FieldByName("Items"); items.IsValid() && b.hides() {
			start := b.IntN(items.Len() + 1)
			items.Set(items.Slice(start, start+b.IntN(items.Len()-start+1)))
			to.FieldByName("Complete").SetBool(false)
		}
	default:
		to.Set(from)
	}
	return to
}

func (b blinder) policy(part any) any {
	if b.hides() {
		return Value{}
	}
	switch p := part.(type) {
	case map[string]any:
		object := map[string]any{}
		for _, key := range slices.Sorted(maps.Keys(p)) {
			object[key] = b.policy(p[key])
		}
		return object
	case []any:
		items := make([]any, len(p))
		for i, item := range p {
			items[i] = b.policy(item)
		}
		return items
	}
	return part
}

func rulesOf(findings []finding.Finding) []string {
	rules := []string{}
	for _, f := range findings {
		rules = append(rules, f.Rule)
	}
	return rules
}

func TestHidingAMountFactNeverAddsAnError(t *testing.T) {
	random, cases := rand.New(rand.NewPCG(2049, 1)), mountCases()
	sound := 0
	for round := range 1500 {
		var edits []sceneEdit
		var names []string
		for range 1 + random.IntN(3) {
			c := cases[random.IntN(len(cases))]
			edits, names = append(edits, c.fault), append(names, c.name)
			if random.IntN(2) == 0 {
				edits, names = append(edits, c.mend), append(names, "mended")
			}
		}
		task := newMountScene(edits...).Task
		task.Changing = random.IntN(4) == 0

		// Hiding goes on step by step, so that each partly known task is also held against the next.
		for step := range 4 {
			blind := blinder{random, 0.04}.copy(reflect.ValueOf(task)).Interface().(Task)
			before, after := finding.With(Mounts(task), finding.Error), finding.With(Mounts(blind), finding.Error)
			if len(before) == 0 {
				sound++
			}
			// A missing file system stands for all else that is wrong with its volume.
			rules := rulesOf(before)
			if !slices.Contains(rules, RuleEFSFileSystem) {
				require.Subset(t, rules, rulesOf(after), "round %d, step %d: %q", round, step, names)
			}
			task = blind
		}
	}
	require.Greater(t, sound, 1500, "too few tasks had no error to begin with")
}
