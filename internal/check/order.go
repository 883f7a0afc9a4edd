package check

import (
	"fmt"
	"slices"

	"example.com/cfn-ecs/internal/diagnose"
	"example.com/cfn-ecs/internal/finding"
	"example.com/cfn-ecs/internal/template"
)

// The rules on the order in which a stack creates things.
const (
	RuleServiceBeforeRoute       = "service-before-route"
	RuleRouteAfterService        = "route-after-service"
	RuleServiceBeforeMountTarget = "service-before-mount-target"
)

// routeOrder says whether a group has its load balancer by the time that owner needs it. An attachment waits for
// that by itself; a native service must be ordered after one of the routes.
func (c *scenario) routeOrder(owner *template.Resource, entry diagnose.Entry, routes diagnose.List[*template.Resource]) []finding.Finding {
	if len(routes.Items) == 0 {
		return nil
	}
	f := finding.Finding{Rule: RuleServiceBeforeRoute, Path: entry.Path + ".TargetGroupArn"}
	group, first := entry.Group.ID, routes.Items[0]
	ordered, free := diagnose.No, []string(nil)
	for _, route := range routes.Items {
		if ordered = ordered.Or(c.waits(owner, route)); ordered == diagnose.Yes {
			f.Severity, f.Message = finding.Pass, fmt.Sprintf("%s is created after %s, which forwards to %v.", owner.ID, route.ID, group)
			return []finding.Finding{f}
		}
		if c.waits(route, owner) != diagnose.Yes {
			free = append(free, route.ID)
		}
	}
	switch {
	case len(free) == 0 && routes.Complete:
		f.Rule, f.Severity = RuleRouteAfterService, finding.Error
		f.Message = fmt.Sprintf("%s needs target group %v to have a load balancer, but %s, which forwards to the group, "+
			"is created only after %s.", owner.ID, group, first.ID, owner.ID)
		f.Fix = fmt.Sprintf("Remove the DependsOn or reference that makes %s wait for %s.", first.ID, owner.ID)
	case owner.Type != serviceType:
		return nil
	case c.behindWaiter(owner, group):
		f.Severity, f.Message = finding.NotChecked, fmt.Sprintf("%s relies on a custom resource to wait for a route to %v.", owner.ID, group)
	case ordered == diagnose.Maybe || len(free) == 0 || c.mayHaveUnseenRoute(group):
		f.Severity, f.Message = finding.NotChecked, fmt.Sprintf("Not known whether %s is created after a route to %v.", owner.ID, group)
	default:
		f.Severity = finding.Warning
		f.Message = fmt.Sprintf("Nothing orders %s after %s, which forwards to %v. Whenever the service gets there first, "+
			`ECS refuses it: "the target group does not have an associated load balancer".`, owner.ID, free[0], group)
		f.Fix = fmt.Sprintf("Add DependsOn: %s to %s.", free[0], owner.ID)
	}
	return []finding.Finding{f}
}

// behindWaiter reports whether a service may be ordered after a custom resource that waits for the group.
func (c *scenario) behindWaiter(service *template.Resource, group diagnose.Value) bool {
	return slices.ContainsFunc(c.links[link{waitersFor, group}], func(waiter *template.Resource) bool {
		return c.waits(service, waiter) != diagnose.No
	})
}

// mayHaveUnseenRoute reports whether a route that is not sure to name the group may do so, and may be ordered rightly.
func (c *scenario) mayHaveUnseenRoute(group diagnose.Value) bool {
	for _, r := range c.links[link{routesTo, group}] {
		if c.exists(r).And(c.route(r).Names(group)) == diagnose.Maybe {
			return true
		}
	}
	return false
}

// mountOrder says whether a service starts its tasks after the mount targets, for a definition that does not wait.
func (c *scenario) mountOrder(service, definition *template.Resource, task diagnose.Task) []finding.Finding {
	ordered, seen := diagnose.Yes, map[diagnose.Value]bool{}
	var early, late []string
	for _, volume := range task.Volumes.Items {
		if volume.EFS == nil {
			continue
		}
		for _, target := range volume.EFS.FileSystem.Targets.Items {
			if seen[target.ID] || !task.MayUse(target) {
				continue
			}
			seen[target.ID] = true
			waits := c.waits(service, c.Resource(target.ID.String()))
			if ordered = ordered.And(waits); waits == diagnose.No {
				early = append(early, target.ID.String())
				if c.waits(c.Resource(target.ID.String()), service) == diagnose.Yes {
					late = append(late, target.ID.String())
				}
			}
		}
	}
	f := finding.Finding{Rule: RuleServiceBeforeMountTarget, Path: "TaskDefinition"}
	switch {
	case len(seen) == 0:
		return nil
	case ordered == diagnose.Yes:
		f.Severity, f.Message = finding.Pass, fmt.Sprintf("%s is created after its mount targets.", service.ID)
	case ordered == diagnose.Maybe:
		f.Severity, f.Message = finding.NotChecked, fmt.Sprintf("Not known whether %s is created after its mount targets.", service.ID)
	case c.startsTasks(service) == diagnose.No:
		return nil
	case len(late) > 0:
		f.Severity = finding.Warning
		f.Message = fmt.Sprintf("%s is created before %s, so its first tasks may fail to mount.", service.ID, diagnose.Names(late))
		f.Fix = fmt.Sprintf("Remove the DependsOn or reference that makes %s wait for %s.", diagnose.Names(late), service.ID)
	default:
		f.Severity = finding.Warning
		f.Message = fmt.Sprintf("Nothing orders %s after %s, so its first tasks may fail to mount, and can trip the circuit breaker.",
			service.ID, diagnose.Names(early))
		f.Fix = fmt.Sprintf("Add %s to the DependsOn of %s, or make %s an Org::ECS::TaskDefinitionEFS with its mount check on, which waits.",
			diagnose.Names(early), service.ID, definition.ID)
	}
	return []finding.Finding{f}
}
