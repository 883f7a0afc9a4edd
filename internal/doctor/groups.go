package doctor

import (
	"context"
	"fmt"
	"slices"

	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"example.com/cfn-ecs/internal/diagnose"
	"example.com/cfn-ecs/internal/finding"
	"example.com/cfn-ecs/internal/observe"
)

// groups gives a section for each of the service's entries, and the entries' facts.
func (e *examination) groups(ctx context.Context) ([]Section, []diagnose.Entry) {
	list := slices.DeleteFunc(slices.Clone(e.service.LoadBalancers), func(item types.LoadBalancer) bool { return item.TargetGroupArn == nil })
	if len(list) == 0 {
		none := e.point(RuleTargetGroups, finding.NotChecked, "The service has no target group.")
		none.Fix = "If it should have one, look for LoadBalancers: [] in its template, or for a deployment that was rolled back."
		return []Section{{"Target groups", []finding.Finding{none}}}, nil
	}
	var arns []string
	for _, item := range list {
		arns = append(arns, *item.TargetGroupArn)
	}
	groups, err := e.see.TargetGroups(ctx, slices.Compact(slices.Sorted(slices.Values(arns))))
	described := e.ok(err)
	e.ok(e.see.Surroundings(ctx, e.service, &e.facts, groups))
	tasks, err := e.see.CurrentTasks(ctx, e.service)
	e.ok(err)

	var sections []Section
	entries := groups.Entries(list)
	for i, entry := range entries {
		section := Section{Title: fmt.Sprintf("Target group %s, to %v:%v", observe.ShortenELBARNs(arns[i]), entry.Container, entry.Port)}
		if _, exists := groups[arns[i]]; described && !exists {
			gone := e.point(RuleTargetGroups, finding.Error, "Target group %s no longer exists, so the service's deployments stall.", arns[i])
			gone.Fix = "Remove its entry from the service."
			section.Findings = []finding.Finding{gone}
		} else {
			// ELB's word is final here: no stack is at work that might yet add a rule.
			routes := diagnose.List[diagnose.Route]{Complete: described}
			section.Findings = slices.Concat([]finding.Finding{diagnose.Forwarded(e.facts, entry, routes)},
				diagnose.Fits(e.facts, entry), diagnose.Reachable(e.facts, entry), e.targets(ctx, tasks, list[i], entry))
		}
		sections = append(sections, section)
	}
	return sections, entries
}

func (e *examination) targets(ctx context.Context, tasks []observe.Task, item types.LoadBalancer, entry diagnose.Entry) []finding.Finding {
	say := func(severity finding.Severity, format string, args ...any) []finding.Finding {
		return []finding.Finding{e.point(diagnose.RuleTargetsUnhealthy, severity, format, args...)}
	}
	targets, err := e.see.Targets(ctx, *item.TargetGroupArn)
	if !e.ok(err) {
		return say(finding.NotChecked, "The targets' health could not be read.")
	}
	switch count := targets.Count(tasks, item); {
	case len(count.Faults) > 0:
		fault := diagnose.TargetFault{Group: entry.Group.ID, Reason: count.Faults[0]}
		findings := diagnose.Explain(e.facts, []diagnose.Entry{entry}, diagnose.Symptoms{Targets: []diagnose.TargetFault{fault}})
		if count.Healthy > 0 {
			return asWarnings(findings)
		}
		return findings
	case count.Healthy > 0:
		return say(finding.Pass, "The service's targets are healthy (%d).", count.Healthy)
	case count.Starting > 0:
		return say(finding.NotChecked, "The service's targets await their first health checks.")
	case count.Unregistered > 0:
		return say(finding.Warning, "None of the service's running tasks is a target: ECS may have rolled back the deployment that added the group.")
	}
	return say(finding.NotChecked, "No running task was seen, so there is no target to judge.")
}

// asWarnings is for faults that the service is so far surviving.
func asWarnings(findings []finding.Finding) []finding.Finding {
	for i := range findings {
		findings[i].Severity = finding.Warning
	}
	return findings
}
