package rehearse

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/cfn-ecs/internal/template"
)

// example returns the text of a file under examples/.
func example(t testing.TB, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "..", "examples", name))
	require.NoError(t, err)
	return string(text)
}

// edit replaces each old text, which must be there, by the one after it.
func edit(t testing.TB, text string, pairs ...string) string {
	t.Helper()
	for pair := range slices.Chunk(pairs, 2) {
		require.Contains(t, text, pair[0])
		text = strings.ReplaceAll(text, pair[0], pair[1])
	}
	return text
}

// with adds resources, each written on one line.
func with(t testing.TB, text string, resources ...string) string {
	t.Helper()
	return edit(t, text, "Resources:\n", "Resources:\n  "+strings.Join(resources, "\n  ")+"\n")
}

// only is a template of these resources.
func only(resources ...string) string {
	return "Resources:\n  " + strings.Join(resources, "\n  ") + "\n"
}

// without drops the resource with a logical id from a template in block style.
func without(t testing.TB, text, id string) string {
	t.Helper()
	before, rest, found := strings.Cut(text, "\n  "+id+":\n")
	require.True(t, found, id)
	for strings.HasPrefix(rest, "    ") {
		_, rest, _ = strings.Cut(rest, "\n")
	}
	return before + "\n" + rest
}

func parse(t testing.TB, texts ...string) []*template.Template {
	t.Helper()
	templates := make([]*template.Template, len(texts))
	for i, text := range texts {
		var err error
		templates[i], err = template.Parse("stack.yaml", []byte(text))
		require.NoError(t, err)
	}
	return templates
}

func run(t testing.TB, options Options, texts ...string) *Report {
	t.Helper()
	report, err := Run(t.Context(), parse(t, texts...), options)
	require.NoError(t, err)
	return report
}

// succeeds rehearses a few timings, all of which must succeed.
func succeeds(t testing.TB, texts ...string) *Report {
	t.Helper()
	report := run(t, Options{Runs: 3}, texts...)
	require.True(t, report.OK, printed(t, report))
	return report
}

func printed(t testing.TB, report *Report) string {
	t.Helper()
	var text strings.Builder
	require.NoError(t, report.WriteText(&text))
	return text.String()
}

// outcomes is the last status of each operation.
func (r *Report) outcomes() []string {
	var statuses []string
	for _, o := range r.Operations {
		statuses = append(statuses, o.Status)
	}
	return statuses
}

// history is the statuses that a resource went through, without the repeats that its waits make.
func (o Operation) history(id string) []string {
	var statuses []string
	for _, e := range o.Events {
		if e.Resource == id {
			statuses = append(statuses, e.Status)
		}
	}
	return slices.Compact(statuses)
}

// find is the position of the first event of a resource with a status.
func (o Operation) find(t testing.TB, id, status string) int {
	t.Helper()
	i := slices.IndexFunc(o.Events, func(e Event) bool { return e.Resource == id && e.Status == status })
	require.GreaterOrEqual(t, i, 0, "%s never was %s", id, status)
	return i
}
