// Package check finds faults in a template. It turns the template into facts, and asks the handlers' own rules.
//
// A template is cut into subjects, such as one service. Each is examined in a scenario, which is a set of answers
// to the template's conditions; whatever it reads and cannot decide leads to further scenarios.
package check

import (
	"cmp"
	"slices"

	"example.com/cfn-ecs/internal/finding"
	"example.com/cfn-ecs/internal/report"
	"example.com/cfn-ecs/internal/template"
)

// Options are the values that a template takes from outside.
type Options struct {
	Parameters, Exports map[string]string
}

// Result is what was found in one template.
type Result struct {
	// Items are in the order of their lines, and include the passes.
	Items []report.Item
	// Suppressed counts the errors and warnings that the template's Metadata left out of Items.
	Suppressed int
}

// Template checks a template. It fails on one that refers to nothing or has a cycle.
func Template(t *template.Template, options Options) (Result, error) {
	inputs := template.Inputs{Parameters: options.Parameters, Exports: options.Exports}
	if _, err := template.NewEvaluator(t, inputs).Graph(); err != nil {
		return Result{}, err
	}
	s := newStack(t, inputs)
	items := s.transformNotices()
	if s.rewrite != anything {
		for _, subject := range s.subjects() {
			items = append(items, s.examine(subject)...)
		}
	}
	result := suppress(t, distinct(items))
	slices.SortStableFunc(result.Items, func(a, b report.Item) int { return cmp.Compare(a.Line, b.Line) })
	return result, nil
}

// subject is one thing to examine, in those scenarios that have the resource.
type subject struct {
	resource *template.Resource
	rules    func(*scenario) []report.Item
	// local says that each finding rests on one value, so that conditions can be tried one by one, not in combination.
	local bool
}

func (s *stack) subjects() []subject {
	subjects := s.machineSubjects()
	for _, r := range s.Resources {
		subjects = append(subjects, slices.Concat(
			schemaSubjects(r), s.routingSubjects(r), s.mountSubjects(r), s.legacySubjects(r))...)
	}
	return subjects
}

// distinct drops repeats, which arise when several services use one task definition.
func distinct(items []report.Item) []report.Item {
	seen := make(map[report.Item]bool, len(items))
	return slices.DeleteFunc(items, func(item report.Item) bool {
		repeated := seen[item]
		seen[item] = true
		return repeated
	})
}

func isFault(item report.Item) bool {
	return item.Severity == finding.Error || item.Severity == finding.Warning
}

// Notable reports whether an item is worth showing unasked: a fault, or a whole part of the template left unchecked.
func Notable(item report.Item) bool {
	return isFault(item) || item.Rule == RuleTransform || item.Rule == RuleConditions
}
