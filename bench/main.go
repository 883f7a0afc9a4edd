// Command bench measures cfn-ecs beside its peers, and prints the tables of docs/performance.md.
//
// Run it from the repository's root: `make bench` for every row, `make bench ROWS="lateness check"` for some.
package main

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
)

// A row is one comparison.
type row struct {
	name string
	run  func(io.Writer) error
}

var rows = []row{
	{"lateness", lateness},
	{"verdicts", verdicts},
	{"start-up", startUp},
}

func main() {
	if err := run(os.Stdout, os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(out io.Writer, chosen []string) error {
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	for _, name := range chosen {
		if !slices.Contains(names, name) {
			return fmt.Errorf("there is no row %q; choose among %s", name, strings.Join(names, ", "))
		}
	}
	for _, r := range rows {
		if len(chosen) > 0 && !slices.Contains(chosen, r.name) {
			continue
		}
		fmt.Fprintf(out, "## %s\n\n", r.name)
		if err := r.run(out); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
	}
	return nil
}

// must is for building fixtures, where an error is a bug in the benchmark.
func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
