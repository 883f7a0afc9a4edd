package check

import (
	"fmt"
	"slices"

	"example.com/cfn-ecs/internal/diagnose"
	"example.com/cfn-ecs/internal/finding"
	"example.com/cfn-ecs/internal/template"
)

// RuleAccessAfterService says that tasks need a resource which is created only once they run.
const RuleAccessAfterService = "access-after-service"

// givesAccess reports whether a resource is one that tasks may need without referring to it.
func givesAccess(r *template.Resource) bool {
	return r.Type == ingressType || r.Type == egressType || r.Type == mountTargetType
}

// beforeAccess returns the ids of all that such a resource may wait for, directly or not.
func beforeAccess(t *template.Template) map[string]bool {
	before := map[string]bool{}
	queue := slices.DeleteFunc(slices.Clone(t.Resources), func(r *template.Resource) bool { return !givesAccess(r) })
	for ; len(queue) > 0; queue = queue[1:] {
		for _, ref := range queue[0].References() {
			if r := t.Resource(ref.Name); r != nil && !before[r.ID] {
				before[r.ID], queue = true, append(queue, r)
			}
		}
	}
	return before
}

// startsTasks says whether creating a service takes running tasks.
func (c *scenario) startsTasks(service *template.Resource) diagnose.Truth {
	count := numberOr(c.value(service.Properties, "DesiredCount"), 1)
	switch {
	case count == diagnose.Have(0), c.value(service.Properties, "DeploymentController", "Type").Text == "EXTERNAL":
		return diagnose.No
	case !count.Known, textOr(c.value(service.Properties, "SchedulingStrategy"), "REPLICA").Is("REPLICA") != diagnose.Yes:
		return diagnose.Maybe
	}
	return diagnose.Yes
}

// without applies rules to the stack as it is while the absent resources are yet to come, and returns the faults.
func (c *scenario) without(absent func(*template.Resource) bool, rules func() []finding.Finding) []finding.Finding {
	groups := c.groups
	c.absent, c.groups = absent, map[diagnose.Value]memo[diagnose.SecurityGroup]{}
	defer func() { c.absent, c.groups = nil, groups }()
	return finding.With(rules(), finding.Error, finding.Warning)
}

// deadlock reports the first fault that rules find only in the absence of what is created after owner, which is the
// service or its attachment. Owner waits for the tasks, so that fault never ends.
func (c *scenario) deadlock(owner, service *template.Resource, rules func() []finding.Finding) []finding.Finding {
	if service == nil || !c.beforeAccess[owner.ID] || c.startsTasks(service) == diagnose.No {
		return nil
	}
	var late []string
	isLate := func(r *template.Resource) bool {
		waits := givesAccess(r) && c.waits(r, owner) == diagnose.Yes
		if waits && !slices.Contains(late, r.ID) {
			late = append(late, r.ID)
		}
		return waits
	}
	lasting, early := c.without(nil, rules), c.without(isLate, rules)
	i := slices.IndexFunc(early, func(f finding.Finding) bool {
		return !slices.ContainsFunc(lasting, func(l finding.Finding) bool { return l.Rule == f.Rule && l.Path == f.Path })
	})
	if i < 0 {
		return nil
	}
	needed := slices.DeleteFunc(slices.Clone(late), func(id string) bool {
		return slices.Contains(c.without(func(r *template.Resource) bool { return r.ID != id && isLate(r) }, rules), early[i])
	})
	if len(needed) == 0 { // none helps alone
		needed = late
	}
	f := finding.Finding{
		Rule: RuleAccessAfterService, Severity: early[i].Severity,
		Message: fmt.Sprintf("%s waits for its tasks, but they need %s, created only after %s. Until then: %s",
			owner.ID, diagnose.Names(needed), owner.ID, early[i].Message),
		Fix: fmt.Sprintf("Remove the DependsOn or reference that makes %s wait for %s.", diagnose.Names(needed), owner.ID),
	}
	if c.startsTasks(service) != diagnose.Yes {
		f.Severity = finding.Warning
	}
	return []finding.Finding{f}
}
