package observe

import (
	"context"
	"regexp"

	"example.com/cfn-ecs/internal/template"
)

// MountSupplierAfter returns a resource that could open the way to a file system, but that the stack will not start
// until the given one is done. It is "" if there is none, or if the template cannot be read.
func (o *Observer) MountSupplierAfter(ctx context.Context, stackID, logicalID string) (string, error) {
	if stackID == "" {
		return "", nil
	}
	t, err := o.template(ctx, stackID)
	if err != nil {
		return "", o.tolerate(err)
	}
	suppliers := regexp.MustCompile(`^AWS::(EFS::MountTarget|EC2::(SecurityGroup|(Subnet)?NetworkAcl).*|CloudFormation::Stack)$`)
	graph, _ := template.NewEvaluator(t, template.Inputs{}).Graph() // it is usable all the same
	for _, r := range graph.Order {
		if suppliers.MatchString(r.Type) && graph.Before(r.ID)[logicalID] {
			return r.ID, nil
		}
	}
	return "", nil
}
