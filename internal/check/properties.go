package check

import (
	"fmt"
	"sync"

	"example.com/cfn-ecs/internal/diagnose"
	"example.com/cfn-ecs/internal/finding"
	"example.com/cfn-ecs/internal/legacy"
	"example.com/cfn-ecs/internal/report"
	"example.com/cfn-ecs/internal/schema"
	"example.com/cfn-ecs/internal/template"
	"example.com/cfn-ecs/schemas"
)

// The rules on a single resource.
const (
	RuleSchema         = "schema"
	RuleCustomResource = "custom-resource"
)

var (
	definitionSchema = sync.OnceValue(func() *schema.Schema { return schema.MustParse(schemas.TaskDefinitionEFS) })
	attachmentSchema = sync.OnceValue(func() *schema.Schema { return schema.MustParse(schemas.ServiceLoadBalancerAttach) })
)

func schemaSubjects(r *template.Resource) []subject {
	var ours *schema.Schema
	switch {
	case schemas.IsTaskDefinition(r.Type):
		ours = definitionSchema()
	case schemas.IsAttachment(r.Type):
		ours = attachmentSchema()
	default:
		return nil
	}
	return []subject{{resource: r, local: true, rules: func(c *scenario) []report.Item { return c.againstSchema(r, ours) }}}
}

func (c *scenario) againstSchema(r *template.Resource, ours *schema.Schema) []report.Item {
	value := c.eval(r.Properties)
	if value.Kind == template.Absent {
		value.Kind = template.Map
	}
	_, problems := ours.Coerce(value.Plain(schema.Unknown{}))
	if len(problems) == 0 {
		return c.place(r, nil, finding.Finding{Rule: RuleSchema, Severity: finding.Pass, Message: "The properties fit the schema."})
	}
	var items []report.Item
	properties := c.pruned(r.Properties)
	for _, problem := range problems {
		// A path counts evaluated items, so it shifts with the conditions. The line identifies the problem instead.
		items = append(items, c.itemAt(c.locate(r.Key, properties, problem.Path), finding.Finding{
			Rule: RuleSchema, Severity: finding.Error, Subject: r.ID, Message: problem.String(),
			Fix: "Correct the property; docs/reference.md describes each one.",
		}))
	}
	return items
}

// pruned returns a copy of a node without the list items that are absent, so that it is numbered as its value is.
func (c *scenario) pruned(n *template.Node) *template.Node {
	if n = c.get(n); n == nil || n.Computed() {
		return n
	}
	pruned := &template.Node{Kind: n.Kind, Line: n.Line}
	for _, f := range n.Fields {
		pruned.Fields = append(pruned.Fields, template.Field{Key: f.Key, Value: c.pruned(f.Value)})
	}
	for _, item := range n.Items {
		if c.has(item) != diagnose.No {
			pruned.Items = append(pruned.Items, c.pruned(item))
		}
	}
	return pruned
}

func (s *stack) legacySubjects(r *template.Resource) []subject {
	custom := s.customs[r]
	if custom == nil {
		return nil
	}
	f := finding.Finding{Rule: RuleCustomResource, Severity: finding.Warning, Subject: r.ID, Fix: "cfn-ecs migrate can replace it."}
	switch {
	case custom.Refusal != nil:
		f.Severity, f.Message, f.Fix = finding.NotChecked, "What this custom resource does is not checked. "+custom.Refusal.Reason, ""
	case custom.Kind == legacy.TaskDefinition:
		f.Message = fmt.Sprintf("This %s needs a Lambda function of its own, and checks no mount.", r.Type)
	default:
		f.Message = fmt.Sprintf("This %s waits for a target group, which a DependsOn on the listener rule does without a Lambda function.", r.Type)
	}
	return []subject{{resource: r, rules: func(*scenario) []report.Item { return []report.Item{s.itemAt(r.Key, f)} }}}
}
