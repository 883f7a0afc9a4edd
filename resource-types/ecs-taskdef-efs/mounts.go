package taskdef

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"example.com/cfn-ecs/internal/awserr"
	"example.com/cfn-ecs/internal/diagnose"
	"example.com/cfn-ecs/internal/finding"
	"example.com/cfn-ecs/internal/observe"
	"example.com/cfn-ecs/internal/provider"
)

const (
	pollInterval = 10 * time.Second
	// readLag is how long an id that EFS does not know is taken for one that is too new to show.
	readLag = 20 * time.Second
	// lookBudget leaves most of an invocation for registering.
	lookBudget = 15 * time.Second
	// lookGrace is how long past the time-out a failing call is retried, before its fact is left unknown.
	lookGrace = 2 * time.Minute
)

// mountOptions is the MountCheck property.
type mountOptions struct {
	Subnets, SecurityGroups []string
	Mode                    string
	TimeoutSeconds          int
	FailFast                bool
}

// mountWait is what the mount check remembers.
type mountWait struct {
	// Looked says that Ready holds the mount targets that were there from the first.
	Looked bool     `json:"looked,omitempty"`
	Ready  []string `json:"ready,omitempty"`
	// Resolves is when the name of the newest mount target can be relied on.
	Resolves time.Time     `json:"resolves,omitzero"`
	Watch    observe.Watch `json:"watch,omitzero"`
	// Checked says that the verdict is in and logged, so that only the wait for DNS is left.
	Checked bool `json:"checked,omitempty"`
}

// mountCheck is one invocation's look at the volumes.
type mountCheck struct {
	call
	mountOptions
	state      *mountWait
	definition *types.TaskDefinition
	observer   observe.Observer

	looked   bool
	task     diagnose.Task
	findings []finding.Finding
	lookErr  error // worth another try; the facts hold all the same
}

func newMountCheck(c call, input *ecs.RegisterTaskDefinitionInput, state *mountWait) (*mountCheck, error) {
	properties := struct{ MountCheck mountOptions }{mountOptions{Mode: "Enforce", TimeoutSeconds: 1200, FailFast: true}}
	err := c.Desired.Decode(&properties)
	options := properties.MountCheck
	// A template often passes an empty parameter, or one id twice.
	tidy := func(ids []string) []string {
		return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(ids))), func(id string) bool { return id == "" })
	}
	options.Subnets, options.SecurityGroups = tidy(options.Subnets), tidy(options.SecurityGroups)
	return &mountCheck{call: c, mountOptions: options, state: state, observer: observe.Observer{API: c.api},
		definition: &types.TaskDefinition{
			ContainerDefinitions: input.ContainerDefinitions, Volumes: input.Volumes,
			NetworkMode: input.NetworkMode, TaskRoleArn: input.TaskRoleArn,
			RequiresCompatibilities: input.RequiresCompatibilities, RuntimePlatform: input.RuntimePlatform,
		}}, err
}

func (m *mountCheck) deadline() time.Time {
	return m.Started.Add(time.Duration(m.TimeoutSeconds) * time.Second)
}

// look gathers the facts, once in an invocation.
func (m *mountCheck) look(ctx context.Context) {
	if m.looked {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, lookBudget)
	defer cancel()
	m.task, m.lookErr = m.observer.Storage(ctx, m.definition, m.Subnets, m.SecurityGroups, m.Now)
	m.task.Subject, m.task.Changing, m.task.Lagging = m.LogicalID, true, m.Now.Sub(m.Started) < readLag
	m.findings, m.looked = diagnose.Mounts(m.task), true
}

// refuse fails on what is wrong for good, and tells of what is only missing so far in the same message.
func (m *mountCheck) refuse(ctx context.Context) error {
	if m.Mode != "Enforce" {
		return nil
	}
	m.look(ctx)
	problems := finding.With(m.findings, finding.Error)
	if len(problems) == 0 {
		return nil
	}
	for _, f := range finding.With(m.findings, finding.Pending) {
		if f.Fix != "" {
			f.Message = "So far: " + f.Message
			problems = append(problems, f)
		}
	}
	return m.fail(ctx, provider.InvalidRequest, "The tasks could not mount their volumes.", problems)
}

// await answers done once there is nothing left to wait for.
func (m *mountCheck) await(ctx context.Context, done provider.Event) (provider.Event, error) {
	if m.Mode == "Skip" {
		m.Log.Info("mounts are not checked, since MountCheck has Mode: Skip")
		return done, nil
	}
	if !m.state.Checked {
		switch pending, err := m.check(ctx); {
		case err != nil:
			return provider.Event{}, err
		case len(pending) > 0:
			return provider.Again(min(pollInterval, m.deadline().Sub(m.Now)), "Waiting: %s", causes(pending)), nil
		}
		m.logFindings()
		m.state.Checked = true
	}
	if left := m.state.Resolves.Sub(m.Now); left > 0 {
		return provider.Again(left, "Waiting %d s for the DNS name of a new mount target to spread.", left.Round(time.Second)/time.Second), nil
	}
	return done, nil
}

// check looks once, and returns what is still worth waiting for.
func (m *mountCheck) check(ctx context.Context) ([]finding.Finding, error) {
	m.look(ctx)
	if err := m.refuse(ctx); err != nil {
		return nil, err
	}
	if m.lookErr == nil {
		m.lookErr = m.noteTargets(ctx)
	}
	if m.lookErr != nil && m.Now.Before(m.deadline().Add(lookGrace)) {
		return nil, m.lookErr
	}

	pending := finding.With(m.findings, finding.Pending)
	if len(pending) == 0 {
		return nil, nil
	}
	switch headline := m.reasonToStop(ctx, diagnose.MountWaits(m.task)); {
	case headline == "":
		return pending, nil
	case m.Mode == "Enforce":
		return nil, m.giveUp(ctx, headline, pending)
	}
	return nil, nil
}

// giveUp fails, unless what is missing may be waiting for this very resource: the native type would let that deploy.
func (m *mountCheck) giveUp(ctx context.Context, headline string, pending []finding.Finding) error {
	switch supplier, err := m.observer.MountSupplierAfter(ctx, m.StackID, m.LogicalID); {
	case err != nil && m.Now.Before(m.deadline().Add(lookGrace)):
		m.state.Watch = observe.Watch{} // so that the next try finds the wait hopeless at once
		return err
	case supplier != "":
		m.Log.Warn("going on, since a resource that comes after this one may supply what the mounts lack", "resource", supplier)
		return nil
	}
	return m.fail(ctx, provider.NotStabilized, headline, pending)
}

// reasonToStop returns "" while there is hope and time.
func (m *mountCheck) reasonToStop(ctx context.Context, waits []diagnose.Wait) string {
	if !m.Now.Before(m.deadline()) {
		return "The tasks still could not mount their volumes when MountCheck's TimeoutSeconds ran out."
	}
	wait := observe.Wait{StackID: m.StackID, LogicalID: m.LogicalID, Started: m.Started, Now: m.Now}
	for _, w := range waits {
		for _, resource := range w.On {
			wait.Subjects = append(wait.Subjects, resource.String())
		}
	}
	if !m.FailFast || len(wait.Subjects) == 0 {
		return ""
	}
	if _, hopeless := m.observer.Hopeless(ctx, &m.state.Watch, wait); hopeless {
		return "The tasks could not mount their volumes, and nothing else in the stack is at work on it."
	}
	return ""
}

func causes(findings []finding.Finding) string {
	var messages []string
	for _, f := range findings {
		messages = append(messages, f.Message)
	}
	return strings.Join(messages, " ")
}

// fail words the problems in the template's logical ids, if the stack can be read.
func (m *mountCheck) fail(ctx context.Context, code provider.Code, headline string, problems []finding.Finding) error {
	m.logFindings()
	stack, _ := m.observer.Stack(ctx, m.StackID)
	var texts []string
	for len(problems) > 0 { // causes that share a fix are one problem, which leaves room for more
		fix := problems[0].Fix
		otherFix := func(f finding.Finding) bool { return f.Fix != fix }
		joined := finding.Finding{Message: causes(slices.DeleteFunc(slices.Clone(problems), otherFix)), Fix: fix}
		texts = append(texts, stack.Rename(joined.Text()))
		problems = slices.DeleteFunc(problems, func(f finding.Finding) bool { return f.Fix == fix })
	}
	return provider.Refuse(code, headline, texts)
}

// logFindings records the last look, with all that it could not check.
func (m *mountCheck) logFindings() {
	for _, f := range m.findings {
		log := m.Log.Warn
		if f.Severity == finding.Pass || f.Severity == finding.NotChecked {
			log = m.Log.Info
		}
		log("mount check", "rule", f.Rule, "verdict", f.Severity, "path", f.Path, "finding", f.Text())
	}
	if ids := undescribed(m.task.Network); len(ids) > 0 {
		m.Log.Warn("some mounts were not checked, since EC2 did not describe these ids of MountCheck; one wrong id hides its whole list",
			"ids", ids)
	}
	if len(m.observer.Denied) > 0 {
		m.Log.Warn("some mounts were not checked, for want of permissions", "permissions", m.observer.Denied)
	}
	if m.lookErr != nil {
		m.Log.Warn("some mounts were not checked, since a call kept failing",
			"call", awserr.Call(m.lookErr), "cause", awserr.Message(m.lookErr))
	}
}

func undescribed(network diagnose.Endpoint) (ids []string) {
	for _, subnet := range network.Subnets.Items {
		if subnet.VPC.Unknown() {
			ids = append(ids, subnet.String())
		}
	}
	for _, group := range network.Groups.Items {
		if !group.Egress.Complete {
			ids = append(ids, group.String())
		}
	}
	return ids
}
