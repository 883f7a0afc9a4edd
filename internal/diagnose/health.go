package diagnose

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/cfn-ecs/internal/finding"
)

// The rules on a running deployment.
const (
	RuleTargetsUnhealthy = "targets-unhealthy"
	RuleGracePeriod      = "grace-period"
	RuleTaskStopped      = "task-stopped"
)

// Symptoms are what ECS and ELB report of a service's trouble.
type Symptoms struct {
	Targets []TargetFault
	Stopped []StoppedTask
	Events  []string // other complaints among the service's events, the newest first
}

// TargetFault is ELB's description of why one of the service's targets is not healthy.
type TargetFault struct {
	Group  Value
	Reason string
}

// StoppedTask is a task that stopped for a fault.
type StoppedTask struct {
	Reason string
	Lived  time.Duration // zero if it never ran
}

func (t StoppedTask) failedHealthChecks() bool {
	return strings.Contains(t.Reason, "ELB health checks")
}

// Explain turns symptoms into causes, the most telling first. It finds nothing where there are no symptoms.
func Explain(s Service, entries []Entry, symptoms Symptoms) []finding.Finding {
	var findings []finding.Finding
	mayBeStarting := len(symptoms.Targets) == 0
	for _, e := range entries {
		i := slices.IndexFunc(symptoms.Targets, func(t TargetFault) bool { return t.Group.Same(e.Group.ID) == Yes })
		if i >= 0 {
			f, starting := unhealthy(s, e, symptoms.Targets[i].Reason)
			findings, mayBeStarting = append(findings, f), mayBeStarting || starting
		}
	}
	if i := slices.IndexFunc(symptoms.Stopped, StoppedTask.failedHealthChecks); i >= 0 && mayBeStarting {
		findings = append(findings, graceTooShort(s, symptoms.Stopped[i]))
	}

	stopped := point{rule: RuleTaskStopped, subject: s.ID}
	if i := slices.IndexFunc(symptoms.Stopped, func(t StoppedTask) bool { return !t.failedHealthChecks() }); i >= 0 {
		findings = append(findings, withFix(
			stopped.says(finding.Error, "A task stopped: %s.", strings.TrimSuffix(symptoms.Stopped[i].Reason, ".")),
			"Mend that in the task definition or the application; the container's log may say more."))
	}
	if len(findings) == 0 && len(symptoms.Events) > 0 {
		findings = append(findings, stopped.says(finding.Error, "ECS reports: %s.", strings.TrimSuffix(symptoms.Events[0], ".")))
	}
	return findings
}

// unhealthy explains ELB's reason, and says whether an application that is still starting would give the same one.
// It goes by ELB's description, since ECS's events, which outlast the targets, carry no reason code.
func unhealthy(s Service, e Entry, reason string) (f finding.Finding, starting bool) {
	p := point{RuleTargetsUnhealthy, s.ID, e.Path + ".TargetGroupArn"}
	plain := p.says(finding.Error, "Targets in %v are not healthy: %s.", e.Group.ID, reason)
	f = p.says(finding.Error, "Targets in %v are not healthy: %s (the check is %s).", e.Group.ID, reason, e.describeCheck())
	because := func(f, cause finding.Finding) finding.Finding {
		f.Message, f.Fix = f.Message+" "+cause.Message, cause.Fix
		return f
	}

	switch {
	case strings.Contains(reason, "Availability Zone"):
		if zones := coversZones(s, e); zones.Fix != "" {
			return because(plain, zones), false
		}
		return withFix(plain, "Give the load balancer a subnet in every zone that the tasks run in."), false
	case strings.Contains(reason, "not configured to receive traffic"):
		return withFix(plain, "Make a listener or rule forward to the group."), false
	case strings.Contains(reason, "timed out"):
		switch way := letsThrough(s, e, RuleHealthCheckBlocked, "health checks", e.healthPort()); way.Severity {
		case finding.Error:
			return because(f, way), false
		case finding.Pass:
			return withFix(because(f, way), "Look at network ACLs, and at whether the application answers within the check's time-out."), true
		default:
			return withFix(f, "Make sure that the tasks' security group admits the load balancer's on that port."), true
		}
	case strings.Contains(reason, "codes"):
		return withFix(f, "Set the group's HealthCheckPath to a path that answers as expected, or its Matcher to the code given."),
			strings.Contains(reason, "[5")
	}
	// A network load balancer words a blocked port this way too.
	if way := letsThrough(s, e, RuleHealthCheckBlocked, "health checks", e.healthPort()); way.Severity == finding.Error {
		return because(f, way), false
	}
	return withFix(f, "Make sure that the container listens on that port, on all interfaces, with that protocol."), true
}

func (e Entry) describeCheck() string {
	check := e.Group.HealthCheck
	text := fmt.Sprintf("%v on port %v", check.Protocol, e.healthPort())
	if !e.healthPort().Known || check.Port.Is("traffic-port") == Yes && e.Group.TargetType.Is("instance") == Yes {
		text = fmt.Sprintf("%v on the traffic port", check.Protocol)
	}
	if !check.Path.Unknown() {
		text += fmt.Sprintf(", path %v", check.Path)
	}
	if !check.Codes.Unknown() {
		text += fmt.Sprintf(", expecting %v", check.Codes)
	}
	return text
}

func graceTooShort(s Service, task StoppedTask) finding.Finding {
	p, lived := point{rule: RuleGracePeriod, subject: s.ID}, int(task.Lived.Seconds())
	return withFix(p.says(finding.Warning,
		"ECS stopped a task that had not passed its health check %d s after it started; the service's grace period is %v s.", lived, s.Grace),
		"If the application was still starting, set HealthCheckGracePeriodSeconds above its start-up time, which is over %d s.", lived)
}
