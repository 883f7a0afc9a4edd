package check

import (
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// matches returns the pattern's first group, wherever it occurs in the files.
func matches(t *testing.T, glob, pattern string) []string {
	t.Helper()
	files, err := filepath.Glob(glob)
	require.NoError(t, err)
	var found []string
	for _, file := range files {
		text, err := os.ReadFile(file)
		require.NoError(t, err)
		for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
			found = append(found, string(match[1]))
		}
	}
	return found
}

func TestTheDocsHaveOneEntryForEachRule(t *testing.T) {
	declared := matches(t, "../*/*.go", `(?m)^(?:const |\t)Rule[A-Z]\w* += "([a-z-]+)"`)
	assert.ElementsMatch(t, declared, matches(t, "../../docs/rules.md", "(?m)^### `(.*)`$"))
	assert.Subset(t, declared, slices.Collect(maps.Keys(Rules)))
}
