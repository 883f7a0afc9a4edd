package check

import (
	"example.com/cfn-ecs/internal/cfnhup"
	"example.com/cfn-ecs/internal/diagnose"
)

// Rules says, for the name of each rule that a template can break, what it holds to. docs/rules.md has the details.
var Rules = map[string]string{
	diagnose.RuleGroupNotForwarded:  "A listener or rule forwards to each target group of a service.",
	RuleServiceBeforeRoute:          "A native service is created after a listener or rule that forwards to its group.",
	RuleRouteAfterService:           "The listener or rule does not wait for the service or attachment that needs it.",
	RuleAccessAfterService:          "No security group rule or mount target waits for the service or attachment whose tasks need it.",
	diagnose.RuleContainerPort:      "The task definition has the container and port that an entry names.",
	diagnose.RuleTargetType:         "The group's target type suits the tasks' network mode.",
	diagnose.RuleTargetGroupVPC:     "The group is in the tasks' VPC.",
	diagnose.RuleBalancerZone:       "The load balancer has every zone that the tasks run in.",
	diagnose.RuleHealthCheckBlocked: "Security groups let health checks through.",
	diagnose.RuleTrafficBlocked:     "Security groups let requests through.",
	diagnose.RuleServiceUnsupported: "An attached service has rolling deployments by ECS.",
	RuleAttachmentBesideNative:      "An attached service has no LoadBalancers property of its own.",
	RuleDuplicateAttachment:         "A service has one attachment at most.",

	diagnose.RuleUndefinedVolume: "Each mount point names a volume.",
	diagnose.RuleEFSOptions:      "The options of an EFS volume go together.",
	diagnose.RuleEFSTLSPort:      "No two volumes pin the same TLS port.",
	diagnose.RuleEFSPlatform:     "The platform can mount EFS.",
	diagnose.RuleEFSFileSystem:   "The file system exists and is usable.",
	diagnose.RuleEFSAccessPoint:  "The access point exists and belongs to the file system.",
	diagnose.RuleEFSDirectory:    "Something creates the directory to mount, and its user may enter it.",
	diagnose.RuleEFSMountTarget:  "The file system has mount targets.",
	diagnose.RuleEFSZone:         "The file system has a mount target in each of the tasks' zones.",
	diagnose.RuleEFSVPC:          "The mount targets are in the tasks' VPC.",
	diagnose.RuleEFSVPCDNS:       "The VPC resolves the names of file systems.",
	diagnose.RuleEFSIngress:      "The mount targets let the tasks in on TCP 2049.",
	diagnose.RuleEFSEgress:       "The tasks may reach the mount targets on TCP 2049.",
	diagnose.RuleEFSNetworkACL:   "No network ACL blocks NFS.",
	diagnose.RuleEFSRoute:        "Nothing else on the network blocks NFS.",
	diagnose.RuleEFSPolicy:       "The file system's policy lets the volume mount.",
	diagnose.RuleEFSReadOnly:     "A writable mount point can be written to.",
	diagnose.RuleEFSOwnership:    "The container's user can use the mounted directory.",
	RuleServiceBeforeMountTarget: "A service is created after its mount targets, unless its task definition waits for them.",

	cfnhup.RulePath:      "The CloudFormation helpers are called where they are installed.",
	cfnhup.RuleUnit:      "systemd can run the cfn-hup unit.",
	cfnhup.RuleRelease:   "The release of aws-cfn-bootstrap runs on the image's Python.",
	cfnhup.RuleConfig:    "cfn-hup's configuration and hooks have what they need.",
	cfnhup.RuleRegion:    "cfn-hup and cfn-init are given a region.",
	cfnhup.RuleWatch:     "Each hook watches something that is there.",
	cfnhup.RuleResource:  "cfn-init is asked to run a resource that has metadata for it.",
	cfnhup.RuleConfigSet: "Each config set and config that is named is there.",

	RuleSchema:         "The properties of the two resource types fit their schemas.",
	RuleCustomResource: "No custom resource does what a type or a DependsOn can.",
	RuleSuppression:    "Each suppression names a rule.",
	RuleTransform:      "What a transform makes is not checked.",
	RuleConditions:     "Conditions are tried in a bounded number of combinations.",
	RuleUnreadable:     "The template parses, its references lead somewhere, and it has no cycle.",
}
