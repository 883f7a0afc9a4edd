// Package schemas embeds the resource schemas of the two types.
package schemas

import (
	_ "embed"
	"strings"
)

// TaskDefinitionEFS is the schema of Org::ECS::TaskDefinitionEFS.
//
//go:embed org-ecs-taskdefinitionefs.json
var TaskDefinitionEFS []byte

// ServiceLoadBalancerAttach is the schema of Org::ECS::ServiceLoadBalancerAttach.
//
//go:embed org-ecs-serviceloadbalancerattach.json
var ServiceLoadBalancerAttach []byte

// IsTaskDefinition reports whether typeName is the task definition type, under any organisation.
func IsTaskDefinition(typeName string) bool { return isOurs(typeName, "ECS::TaskDefinitionEFS") }

// IsAttachment reports whether typeName is the attachment type, under any organisation.
func IsAttachment(typeName string) bool { return isOurs(typeName, "ECS::ServiceLoadBalancerAttach") }

func isOurs(typeName, rest string) bool {
	org, name, _ := strings.Cut(typeName, "::")
	return name == rest && org != ""
}
