//go:build tools

package contract_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/cfn-ecs/internal/tooltest"
)

// schemaFile is the name of the type's schema in schemas/ and baseline/.
func (r resourceType) schemaFile() string {
	return strings.ToLower(strings.ReplaceAll(r.schema.TypeName, "::", "-")) + ".json"
}

// guardRail returns the checks that one schema fails, or the change from one to another, and the full report.
func guardRail(t *testing.T, schemas ...string) (checks []string, report string) {
	cmd := tooltest.Command(t, "python")
	cmd.Dir = t.TempDir() // it writes a log where it runs
	for _, path := range append([]string{"../tools/guard_rail.py"}, schemas...) {
		absolute, err := filepath.Abs(path)
		require.NoError(t, err)
		cmd.Args = append(cmd.Args, absolute)
	}
	report = tooltest.Run(t, cmd)
	var findings []string
	require.NoError(t, json.Unmarshal([]byte(report), &findings), report)
	for _, finding := range findings {
		checks = append(checks, strings.Fields(finding)[0])
	}
	return checks, report
}

func TestGuardRailFindsOnlyTheDocumentedExceptions(t *testing.T) {
	forEachType(t, func(t *testing.T, r resourceType) {
		checks, report := guardRail(t, "../schemas/"+r.schemaFile())
		assert.Equal(t, r.guardRail, checks, report)
	})
}

func TestSchemasAreCompatibleWithTheBaseline(t *testing.T) {
	forEachType(t, func(t *testing.T, r resourceType) {
		checks, report := guardRail(t, "baseline/"+r.schemaFile(), "../schemas/"+r.schemaFile())
		assert.Empty(t, checks, "this change would break stacks that use the last release: %s", report)
	})
}

func TestAnIncompatibleChangeIsCaught(t *testing.T) {
	const baseline = "baseline/org-ecs-serviceloadbalancerattach.json"
	changes := []struct{ name, old, new, check string }{
		{"a renamed property", `"FailFast": {`, `"Hurry": {`, "PR001"},
		{"a newly required property", `"required": ["Cluster",`, `"required": ["FailFast", "Cluster",`, "RQ001"},
		{"a tighter bound in a definition", `"maximum": 65535`, `"maximum": 1024`, "MI012"},
		{"another default", `"default": true`, `"default": false`, "TFDF002"},
	}
	for _, change := range changes {
		t.Run(change.name, func(t *testing.T) {
			changed := filepath.Join(t.TempDir(), "schema.json")
			text := strings.Replace(string(readFile(t, baseline)), change.old, change.new, 1)
			require.NoError(t, os.WriteFile(changed, []byte(text), 0o644))
			checks, report := guardRail(t, baseline, changed)
			assert.Contains(t, checks, change.check, report)
		})
	}
}
