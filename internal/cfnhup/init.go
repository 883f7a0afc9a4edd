package cfnhup

import (
	"slices"
	"strings"

	"example.com/cfn-ecs/internal/finding"
	"example.com/cfn-ecs/internal/schema"
	"example.com/cfn-ecs/internal/template"
)

// The rules on what cfn-init is asked to run.
const (
	RuleResource  = "cfn-init-resource"
	RuleConfigSet = "cfn-init-config-set"
)

// checkConfigSets looks at every set, since cfn-init reads them all before it runs any.
func (c *checker) checkConfigSets() {
	sets := c.Init.Get("configSets")
	if !complete(c.Init) || !complete(sets) {
		return
	}
	c.applies(RuleConfigSet)
	for _, set := range sets.Fields {
		for _, item := range set.Value.Elements() {
			item, within, kind := taken(c.evaluator, item), c.Init, "config"
			if other := item.Get("ConfigSet"); other != nil {
				item, within, kind = other, sets, "config set"
			}
			if item != nil && item.Kind == template.Scalar && within.Get(item.Text) == nil {
				c.add(RuleConfigSet, finding.Error, item.Line, "cfn-init fails: the config set %s lists the %s %s, which is not there.",
					set.Key.Text, kind, item.Text).
					rename(readText(c.evaluator, item).whole(), schema.Nearest(item.Text, keysOf(within)), "Add it, or take it off the list.")
			}
		}
	}
}

func (c *checker) checkInitCalls() {
	for _, call := range slices.Concat(c.setup(), c.later()) {
		if call.Program() != "cfn-init" || !isOwnStack(call.Option("-s", "--stack")) {
			continue
		}
		c.applies(RuleRegion)
		if call.Option("", "--region").In == nil && call.Option("-u", "--url").In == nil && !call.mayHideOptions() {
			f := c.add(RuleRegion, finding.Warning, call.Line(), "cfn-init is given no region, so it looks for the stack in us-east-1.")
			f.Fix, f.Repair = "Add --region ${AWS::Region}.", []Change{{call.After(), " --region ${AWS::Region}"}}
		}
		if target := c.checkResource(call.Option("-r", "--resource")); target != nil {
			c.checkRequestedSets(call, target)
		}
	}
}

// checkResource returns the resource whose metadata a call is meant to run, if that is known.
func (c *checker) checkResource(id Span) *template.Resource {
	if !id.Known() {
		return nil
	}
	c.applies(RuleResource)
	target := c.template.Resource(id.String())
	switch {
	case target == nil:
		return c.addMissingResource(RuleResource, id, "cfn-init fails: it is asked to run")
	case target.Node.Get("Metadata", initKey) == nil && len(c.template.Transforms) == 0 && (target.Metadata == nil || complete(target.Metadata)):
		c.add(RuleResource, finding.Error, id.Line(), "cfn-init fails: it is asked to run %s, which has no %s.", id, initKey).rename(id, c.ID, "")
		return c.Resource
	default:
		return target
	}
}

func (c *checker) checkRequestedSets(call Command, target *template.Resource) {
	init := taken(c.evaluator, target.Node.Get("Metadata", initKey))
	names := []string{"default"} // cfn-init makes this one up when there are none
	if sets := init.Get("configSets"); !complete(init) || sets != nil && !complete(sets) {
		c.add(RuleConfigSet, finding.NotChecked, call.Line(), "The config sets of %s are not known until deployment.", target.ID)
		return
	} else if sets != nil {
		names = keysOf(sets)
	}
	c.applies(RuleConfigSet)
	only, advice := "", "Name one of "+strings.Join(names, ", ")+" with --configsets."
	if len(names) == 1 {
		only = names[0]
	}
	requested := call.Option("-c", "--configsets")
	if requested.In == nil && !slices.Contains(names, "default") && !call.mayHideOptions() {
		f := c.add(RuleConfigSet, finding.Error, call.Line(), "cfn-init fails: it is given no config set, and %s has none named default.", target.ID)
		if f.Fix = advice; only != "" {
			f.Fix, f.Repair = "Add --configsets "+only+".", []Change{{call.After(), " --configsets " + only}}
		}
	}
	if !requested.Known() {
		return
	}
	for set := range requested.split(",") {
		if set = set.Trim(); !slices.Contains(names, set.String()) {
			meant := schema.Nearest(set.String(), names)
			if meant == "" && set == requested {
				meant = only
			}
			c.add(RuleConfigSet, finding.Error, set.Line(), "cfn-init fails: %s has no config set %s.", target.ID, set).rename(set, meant, advice)
		}
	}
}
