package check

import (
	"slices"

	"example.com/cfn-ecs/internal/diagnose"
	"example.com/cfn-ecs/internal/finding"
	"example.com/cfn-ecs/internal/report"
	"example.com/cfn-ecs/internal/template"
	"example.com/cfn-ecs/schemas"
)

// definition returns the properties of a task definition: native, ours or a recognised custom one. It is nil for
// anything else, or for no resource.
func (s *stack) definition(r *template.Resource) *template.Node {
	switch {
	case r == nil:
		return nil
	case r.Type == definitionType || schemas.IsTaskDefinition(r.Type):
		return r.Properties
	case s.customs[r] != nil:
		return s.customs[r].Definition
	default:
		return nil
	}
}

// mountSubjects examines a definition where each of its services runs it, and where its MountCheck says that it runs.
func (s *stack) mountSubjects(r *template.Resource) []subject {
	definition := s.definition(r)
	if definition == nil {
		return nil
	}
	services := s.links[link{servicesOf, diagnose.Declared(r.ID)}]
	subjects := []subject{{resource: r, rules: func(c *scenario) []report.Item {
		task, stated := c.task(r), c.get(definition, "MountCheck")
		if len(services) > 0 && c.has(stated, "Subnets").Or(c.has(stated, "SecurityGroups")) == diagnose.No {
			return c.place(r, definition, slices.DeleteFunc(c.mounts(r, task), func(f finding.Finding) bool { return !refusedByECS(f.Rule) })...)
		}
		task.Network = c.endpoint(stated)
		return c.place(r, definition, c.mounts(r, task)...)
	}}}
	for _, service := range services {
		subjects = append(subjects, subject{resource: service, rules: func(c *scenario) []report.Item { return c.serviceMounts(service, r) }})
	}
	return subjects
}

// refusedByECS reports whether a rule is about registering the definition, wherever and whether it runs.
func refusedByECS(rule string) bool {
	return rule == diagnose.RuleUndefinedVolume || rule == diagnose.RuleEFSOptions
}

func hasEFS(task diagnose.Task) bool {
	return slices.ContainsFunc(task.Volumes.Items, func(v diagnose.Volume) bool { return v.EFS != nil })
}

func (c *scenario) serviceMounts(service, definition *template.Resource) []report.Item {
	if c.declared(c.id(c.value(service.Properties, "TaskDefinition"))) != definition {
		return nil
	}
	task := c.task(definition)
	if !hasEFS(task) {
		return nil
	}
	task.Network, task.PlatformVersion = c.serviceNetwork(service), text(c.value(service.Properties, "PlatformVersion"))
	findings := slices.DeleteFunc(c.mounts(definition, task), func(f finding.Finding) bool { return refusedByECS(f.Rule) })
	order := c.deadlock(service, service, func() []finding.Finding { return c.firstMounts(service, definition) })
	if len(order) == 0 && (!schemas.IsTaskDefinition(definition.Type) || c.mountMode(definition) == "Skip") {
		order = c.mountOrder(service, definition, task)
	}
	return append(c.place(definition, c.definition(definition), findings...), c.place(service, service.Properties, order...)...)
}

// firstMounts says what keeps a service from ever starting. While tasks can mount in one subnet, ECS may get them all there.
func (c *scenario) firstMounts(service, definition *template.Resource) []finding.Finding {
	task := c.task(definition)
	task.Network = c.serviceNetwork(service)
	findings := c.mounts(definition, task)
	if slices.ContainsFunc(task.Network.Subnets.Items, func(subnet diagnose.Subnet) bool {
		task.Network.Subnets = diagnose.All(subnet)
		return len(finding.With(c.mounts(definition, task), finding.Error)) == 0
	}) {
		for i, f := range findings {
			if f.Severity == finding.Error {
				findings[i].Severity = finding.Warning
			}
		}
	}
	return findings
}

func (c *scenario) mountMode(r *template.Resource) string {
	return c.value(c.definition(r), "MountCheck", "Mode").Text
}

// mounts applies the mount rules. It respects MountCheck's Mode as the handler does, except for what ECS itself refuses.
func (c *scenario) mounts(r *template.Resource, task diagnose.Task) []finding.Finding {
	task.DNS, task.ACLs = c.dns(task.Network.Subnets.Items), c.acls(task)
	findings, mode := diagnose.Mounts(task), c.mountMode(r)
	for i := range findings {
		switch f := &findings[i]; {
		case refusedByECS(f.Rule):
		case mode == "Warn" && f.Severity == finding.Error:
			f.Severity = finding.Warning
		case mode == "Skip" && f.Severity != finding.Pass:
			f.Severity, f.Message, f.Fix = finding.NotChecked, "MountCheck has Mode: Skip.", ""
		}
	}
	return findings
}

func (c *scenario) task(r *template.Resource) diagnose.Task {
	definition := c.definition(r)
	mountPoints := func(container *template.Node, containerIndex string) diagnose.List[diagnose.MountPoint] {
		return objects(c, c.get(container, "MountPoints"), func(n *template.Node, index string) diagnose.MountPoint {
			return diagnose.MountPoint{
				Path:   "ContainerDefinitions" + containerIndex + ".MountPoints" + index,
				Volume: text(c.value(n, "SourceVolume")), ReadOnly: flag(c.value(n, "ReadOnly"), false),
			}
		})
	}
	task := diagnose.Task{
		Subject:     r.ID,
		Volumes:     objects(c, c.get(definition, "Volumes"), c.volume),
		MountPoints: flatten(objects(c, c.get(definition, "ContainerDefinitions"), mountPoints)),
	}
	if hasEFS(task) {
		task.NetworkMode = c.networkMode(definition)
		task.Role = c.id(c.value(definition, "TaskRoleArn"))
		task.OS = text(c.value(definition, "RuntimePlatform", "OperatingSystemFamily"))
		task.Compatibilities = scalars(c.value(definition, "RequiresCompatibilities"), text)
	}
	return task
}

func (c *scenario) volume(n *template.Node, index string) diagnose.Volume {
	volume := diagnose.Volume{Path: "Volumes" + index, Name: text(c.value(n, "Name"))}
	efs := c.get(n, "EFSVolumeConfiguration")
	if c.has(efs) != diagnose.Yes {
		return volume
	}
	volume.EFS = &diagnose.EFSVolume{
		FileSystem:    c.fileSystem(c.optionalID(c.value(efs, "FilesystemId"))),
		AccessPoint:   c.accessPoint(c.id(c.value(efs, "AuthorizationConfig", "AccessPointId"))),
		RootDirectory: text(c.value(efs, "RootDirectory")),
		TLS:           keyword(c.value(efs, "TransitEncryption"), "DISABLED", "ENABLED").Is("ENABLED"),
		IAM:           keyword(c.value(efs, "AuthorizationConfig", "IAM"), "DISABLED", "ENABLED").Is("ENABLED"),
		TLSPort:       numberOr(c.value(efs, "TransitEncryptionPort"), 0),
	}
	return volume
}
