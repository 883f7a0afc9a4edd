package main

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
)

// printTable prints a caption and a Markdown table, whose first line is its heading.
func printTable(out io.Writer, caption string, lines [][]string) {
	fmt.Fprintf(out, "%s\n\n", caption)
	for i, cells := range lines {
		fmt.Fprintf(out, "| %s |\n", strings.Join(cells, " | "))
		if i == 0 {
			fmt.Fprintf(out, "|---|%s\n", strings.Repeat("--:|", len(cells)-1))
		}
	}
	fmt.Fprintln(out)
}

// printTarget says whether the figures above meet a target.
func printTarget(out io.Writer, target string, met bool) {
	verdict := "missed"
	if met {
		verdict = "met"
	}
	fmt.Fprintf(out, "**Target %s:** %s.\n\n", verdict, target)
}

func mean[T any](items []T, measure func(T) float64) float64 {
	sum := 0.0
	for _, item := range items {
		sum += measure(item)
	}
	return sum / float64(len(items))
}

// quantile returns the measure below which a share of the items lie: 0.5 for the median, 1 for the greatest.
func quantile[T any](items []T, share float64, measure func(T) float64) float64 {
	sorted := slices.SortedFunc(slices.Values(items), func(a, b T) int { return cmp.Compare(measure(a), measure(b)) })
	return measure(sorted[int(share*float64(len(sorted)-1))])
}

func where[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
