package check

import (
	"fmt"
	"maps"
	"slices"

	"example.com/cfn-ecs/internal/finding"
	"example.com/cfn-ecs/internal/report"
	"example.com/cfn-ecs/internal/schema"
	"example.com/cfn-ecs/internal/template"
)

// RuleSuppression finds a suppression that suppresses nothing, because it is misspelt.
const RuleSuppression = "suppression"

// suppress applies `cfn-ecs: {ignore: [rule]}`, in the Metadata of a resource or of the whole template.
func suppress(t *template.Template, items []report.Item) Result {
	type scope struct{ resource, rule string }
	ignored := map[scope]bool{}
	var result Result
	read := func(resource string, metadata *template.Node) {
		names, mistakes := suppressions(metadata.Get("cfn-ecs"))
		for _, name := range names {
			ignored[scope{resource, name}] = true
		}
		for _, item := range mistakes {
			item.Rule, item.Severity, item.Subject, item.File = RuleSuppression, finding.Warning, resource, t.File
			items = append(items, item)
		}
	}
	read("", t.Root.Get("Metadata"))
	for _, r := range t.Resources {
		read(r.ID, r.Metadata)
	}
	for _, item := range items {
		if !ignored[scope{"", item.Rule}] && !ignored[scope{item.Subject, item.Rule}] {
			result.Items = append(result.Items, item)
		} else if isFault(item) {
			result.Suppressed++
		}
	}
	return result
}

func suppressions(settings *template.Node) (names []string, mistakes []report.Item) {
	mistake := func(at *template.Node, message, fix string) {
		mistakes = append(mistakes, report.Item{Line: at.Line, Finding: finding.Finding{Message: message, Fix: fix}})
	}
	if settings != nil && settings.Get("ignore") == nil {
		mistake(settings, "The cfn-ecs Metadata has no ignore list, so it suppresses nothing.", "Write cfn-ecs: {ignore: [rule-name]}.")
	}
	for _, n := range settings.Get("ignore").Elements() {
		if _, known := Rules[n.Text]; known {
			names = append(names, n.Text)
			continue
		}
		fix := "Use a name from docs/rules.md."
		if meant := schema.Nearest(n.Text, slices.Sorted(maps.Keys(Rules))); meant != "" {
			fix = "Did you mean " + meant + "?"
		}
		mistake(n, fmt.Sprintf("No rule is named %q, so nothing is suppressed.", n.Text), fix)
	}
	return names, mistakes
}
