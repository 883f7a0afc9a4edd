package check

import (
	"example.com/cfn-ecs/internal/cfnhup"
	"example.com/cfn-ecs/internal/report"
)

// machineSubjects examines each resource that has cfn-init metadata, together with the instances that run it.
func (s *stack) machineSubjects() []subject {
	var subjects []subject
	for _, machine := range cfnhup.Machines(s.Template, s.scenario(world{}, nil).evaluator) {
		subjects = append(subjects, subject{resource: machine.Resource, rules: func(c *scenario) []report.Item {
			var items []report.Item
			for _, f := range machine.Check() {
				items = append(items, report.Item{Finding: f.Finding, File: s.File, Line: f.Line})
			}
			return items
		}})
	}
	return subjects
}
