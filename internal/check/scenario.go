package check

import (
	"fmt"
	"slices"

	"example.com/cfn-ecs/internal/diagnose"
	"example.com/cfn-ecs/internal/finding"
	"example.com/cfn-ecs/internal/report"
	"example.com/cfn-ecs/internal/template"
)

// world is what a scenario takes for granted besides its conditions.
type world struct {
	defaults    bool // parameters take their defaults
	outputsUsed bool // another stack may act on outputs that are not exported
}

type scenarioKey struct {
	world
	assumed string
}

// scenario reads the template under one set of assumptions. It reads lazily, and only what the rules need, so that
// a condition elsewhere, as on an environment variable, does not double the work.
type scenario struct {
	*stack
	world
	evaluator *template.Evaluator
	forbidden bool
	read      reading
	groups    map[diagnose.Value]memo[diagnose.SecurityGroup]
	aclsByID  map[diagnose.Value]memo[diagnose.ACL]
	following bool                          // see attribute
	absent    func(*template.Resource) bool // see without
}

// reading is what a result rests on that other scenarios would see otherwise.
type reading struct {
	questions  []template.Question
	usedOutput bool
	moot       bool // the subject does not exist, or the parameters are forbidden
}

type memo[T any] struct {
	value T
	reading
}

// scenario returns the scenario for some assumptions. Subjects share them, and with them what they have read.
func (s *stack) scenario(w world, assumed []template.Assumption) *scenario {
	const maxKept = 512
	key := scenarioKey{w, fmt.Sprint(assumed)}
	if kept := s.scenarios[key]; kept != nil {
		return kept
	}
	if len(s.scenarios) >= maxKept {
		clear(s.scenarios)
	}
	c := &scenario{
		stack: s, world: w,
		groups: map[diagnose.Value]memo[diagnose.SecurityGroup]{}, aclsByID: map[diagnose.Value]memo[diagnose.ACL]{},
	}
	inputs := s.inputs
	inputs.Defaults, inputs.Assumptions, inputs.Resolve = w.defaults, assumed, c.attribute
	c.evaluator = template.NewEvaluator(s.Template, inputs)
	c.forbidden = len(assumed) > 0 && c.evaluator.Forbidden()
	s.scenarios[key] = c
	return c
}

// try applies a subject's rules. There is nothing to say until it is settled that the resource exists.
func (c *scenario) try(sub subject) ([]verdict, reading) {
	c.takeReading()
	if c.forbidden || c.exists(sub.resource) == diagnose.No {
		return nil, reading{moot: true}
	}
	if read := c.takeReading(); len(read.questions) > 0 {
		return nil, read
	}
	var verdicts []verdict
	repeats := map[verdictKey]int{}
	for _, item := range sub.rules(c) {
		key := verdictKey{rule: item.Rule, subject: item.Subject, path: item.Path, line: item.Line}
		repeats[key]++
		key.repeat = repeats[key]
		verdicts = append(verdicts, verdict{Item: item, key: key})
	}
	return verdicts, c.takeReading()
}

// takeReading returns what was read since the last call.
func (c *scenario) takeReading() reading {
	c.note(reading{questions: c.evaluator.Questions()})
	read := c.read
	c.read = reading{}
	return read
}

func (c *scenario) note(read reading) {
	c.read.usedOutput = c.read.usedOutput || read.usedOutput
	for _, question := range read.questions {
		if len(c.read.questions) < maxScenarios && !slices.Contains(c.read.questions, question) {
			c.read.questions = append(c.read.questions, question)
		}
	}
}

// remember computes a value once, and notes its reading each time.
func remember[T any](c *scenario, memos map[diagnose.Value]memo[T], key diagnose.Value, compute func() T) T {
	before := c.takeReading()
	m, found := memos[key]
	if !found {
		m.value = compute()
		m.reading = c.takeReading()
		memos[key] = m
	}
	c.read = before
	c.note(m.reading)
	return m.value
}

func truth(t template.Truth) diagnose.Truth {
	if t == template.Undecided {
		return diagnose.Maybe
	}
	return diagnose.Is(t == template.True)
}

func (c *scenario) exists(r *template.Resource) diagnose.Truth { return truth(c.evaluator.Exists(r)) }

// waits says whether a resource is created after another. What a transform adds may order the two.
func (c *scenario) waits(r, on *template.Resource) diagnose.Truth {
	waits := truth(c.evaluator.Waits(r, on))
	if c.rewrite != nothing {
		return waits.Or(diagnose.Maybe)
	}
	return waits
}

// linked returns the resources that name an id, in a relation. The list is complete only if the id is of a resource
// that the template declares and keeps to itself.
func (c *scenario) linked(rel relation, id diagnose.Value) diagnose.List[*template.Resource] {
	list := diagnose.List[*template.Resource]{Complete: c.isPrivate(id)}
	for _, r := range c.links[link{rel, id}] {
		names := c.exists(r)
		if names != diagnose.No && rel != routesTo { // a route names its groups deep in its actions
			names = names.And(c.id(c.value(r.Properties, rel.property)).Same(id))
		}
		if names == diagnose.Yes && (c.absent == nil || !c.absent(r)) {
			list.Items = append(list.Items, r)
		}
		list.Complete = list.Complete && names != diagnose.Maybe
	}
	return list
}

func (c *scenario) isPrivate(id diagnose.Value) bool {
	r := c.declared(id)
	if r == nil || c.rewrite != nothing {
		return false
	}
	if c.exposure[r.ID] == output {
		c.read.usedOutput = true
		return !c.outputsUsed
	}
	return c.exposure[r.ID] == private
}

// declared returns the resource that an id stands for, if the stack has it and it is of one of the types, if any are given.
func (c *scenario) declared(id diagnose.Value, types ...string) *template.Resource {
	r := c.Resource(id.String())
	if r == nil || id != diagnose.Declared(r.ID) || len(types) > 0 && !slices.Contains(types, r.Type) || c.exists(r) == diagnose.No {
		return nil
	}
	return r
}

// place puts findings on a resource at the lines that their paths lead to, from properties.
func (c *scenario) place(r *template.Resource, properties *template.Node, findings ...finding.Finding) []report.Item {
	items := make([]report.Item, len(findings))
	for i, f := range findings {
		f.Subject = r.ID
		items[i] = c.itemAt(c.locate(r.Key, properties, f.Path), f)
	}
	return items
}

func (s *stack) itemAt(n *template.Node, f finding.Finding) report.Item {
	return report.Item{Finding: f, File: s.File, Line: n.Line}
}
