package migrate

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/cfn-ecs/internal/legacy"
	"example.com/cfn-ecs/internal/migrate/rewrite"
	"example.com/cfn-ecs/internal/template"
)

// customWord matches the word Custom in a logical id, and not the start of Customer.
var customWord = regexp.MustCompile(`Custom(?:Resource)?([A-Z0-9]|$)`)

func (m *migration) replaceDefinition(c *legacy.Custom) {
	typeName := m.Org + "::ECS::TaskDefinitionEFS"
	if m.Native {
		typeName = "AWS::ECS::TaskDefinition"
	} else {
		m.plan.register(typeName)
	}
	// CloudFormation refuses a change of type under one logical id.
	id := m.newID(customWord.ReplaceAllString(c.ID, "$1"), c.ID)
	m.newIDs[c.ID] = id
	m.plan.change("%s (%s) becomes %s (%s), and every reference follows.", c.ID, c.Type, id, typeName)
	if len(c.Dropped) > 0 {
		m.plan.change("%s leaves out these empty values: %s.", id, strings.Join(c.Dropped, ", "))
	}
	if !c.CodeRead {
		m.plan.note("The code behind %s is not in the template. It is assumed to register the definition unaltered, and to return "+
			"the revision's ARN; compare with `aws ecs describe-task-definition` before you deploy.", c.ID)
	}

	c.Node.Get("Type").Text = typeName
	rewrite.Remove(c.Node, "Version")
	rewrite.Set(c.Node, "Properties", c.Definition)

	services := slices.DeleteFunc(ofType(m.Template, serviceType), func(service *template.Resource) bool {
		return !refersTo(properties(service, "TaskDefinition"), c.ID)
	})
	if fileSystems := valuesOf(c.Definition.Get("Volumes"), "FilesystemId"); len(fileSystems) > 0 && m.Native {
		m.orderAfterMountTargets(services, fileSystems)
	} else if len(fileSystems) > 0 {
		m.fillMountCheck(c, services)
	}
	m.planRollout(c, services)
}

func refersTo(n *template.Node, id string) bool {
	return slices.ContainsFunc(template.References(n), func(reference template.Reference) bool { return reference.Name == id })
}

// orderAfterMountTargets makes up for the wait that the native type lacks.
func (m *migration) orderAfterMountTargets(services []*template.Resource, fileSystems []*template.Node) {
	for _, service := range services {
		graph := m.graph()
		before := graph.Before(service.ID)
		var targets []string
		for _, target := range ofType(m.Template, "AWS::EFS::MountTarget") {
			fileSystem := properties(target, "FileSystemId")
			switch {
			case fileSystem == nil || !m.names(fileSystems, m.identify(fileSystem)) || before[target.ID]:
			case existsWith(target, service.Condition) && !graph.Before(target.ID)[service.ID]:
				targets = append(targets, target.ID)
			default:
				m.plan.note("%s cannot depend on the mount target %s, so its first tasks may fail to mount. --to typed waits for it.",
					service.ID, target.ID)
			}
		}
		if added := reorder(service, "", targets); len(added) > 0 {
			m.plan.change("%s now depends on %s, so that its first tasks can mount.", service.ID, list(added))
		}
	}
}

// fillMountCheck copies where the tasks run from the services, as far as they agree and it makes no cycle.
func (m *migration) fillMountCheck(c *legacy.Custom, services []*template.Resource) {
	check, id := template.NewMap(), m.newIDs[c.ID]
	m.plan.note("If the mount check fails, the update rolls back before any task is touched. For a file system in another VPC " +
		"or account, set MountCheck.Mode to Warn.")
	if len(services) == 0 {
		m.plan.note("%s has no MountCheck, because no service here runs it. Add the tasks' Subnets and SecurityGroups for a fuller check.", id)
		return
	}
	for _, key := range []string{"Subnets", "SecurityGroups"} {
		if value, obstacle := m.commonNetwork(c, services, key); obstacle != "" {
			m.plan.note("%s has no MountCheck.%s, because %s. The mount check does without.", id, key, obstacle)
		} else if value != nil {
			rewrite.Set(check, key, rewrite.Copy(value))
		}
	}
	if len(check.Fields) > 0 {
		rewrite.Set(c.Definition, "MountCheck", check)
		m.plan.change("%s takes its MountCheck from %s.", id, services[0].ID)
	}
}

func (m *migration) commonNetwork(c *legacy.Custom, services []*template.Resource, key string) (value *template.Node, obstacle string) {
	for i, service := range services {
		own := properties(service, "NetworkConfiguration", "AwsvpcConfiguration", key)
		switch function, _ := properties(service, "TaskDefinition").Intrinsic(); {
		case i > 0 && !rewrite.Equal(own, value):
			return nil, "its services differ in that"
		case own != nil && (!existsWith(service, c.Condition) || function == "Fn::If"):
			return nil, service.ID + " runs it only under a condition"
		}
		value = own
	}
	graph := m.graph()
	for _, reference := range template.References(value) {
		if reference.Name == c.ID || graph.Before(reference.Name)[c.ID] {
			return nil, reference.Name + " depends on it, which would make a cycle"
		}
	}
	return value, ""
}

func (m *migration) planRollout(c *legacy.Custom, services []*template.Resource) {
	id := m.newIDs[c.ID]
	m.plan.keepsRevision = true
	volumes := strings.Join(writtenVolumes(c.Definition), ", ")
	if len(services) == 0 && volumes != "" {
		m.plan.sharers = append(m.plan.sharers, "any service that runs "+id+" ("+volumes+")")
	}
	for _, service := range services {
		m.plan.restart("%s replaces every task, to move to the revision that %s registers.", service.ID, id)
		most, err := strconv.Atoi(properties(service, "DeploymentConfiguration", "MaximumPercent").String())
		if volumes != "" && (err != nil || most > 100) {
			m.plan.sharers = append(m.plan.sharers, service.ID+" ("+volumes+")")
		}
	}
	for _, r := range m.Resources {
		if !slices.Contains(services, r) && refersTo(r.Node, c.ID) {
			m.plan.restart("%s (%s) is given the ARN of %s; see in the change set whether that interrupts it.", r.ID, r.Type, id)
		}
	}
	for _, output := range m.Root.Get("Outputs").Entries() {
		if name := output.Value.Get("Export", "Name"); name != nil && refersTo(output.Value.Get("Value"), c.ID) {
			m.plan.exports = append(m.plan.exports, m.identify(name)+" (output "+output.Key.Text+")")
		}
	}
}

// writtenVolumes names the EFS volumes that a container may write to.
func writtenVolumes(definition *template.Node) []string {
	var names []string
	definition.Get("Volumes").Walk(func(volume *template.Node) bool {
		if volume.Get("EFSVolumeConfiguration") == nil {
			return true
		}
		name, written := volume.Get("Name").String(), false
		definition.Get("ContainerDefinitions").Walk(func(mount *template.Node) bool {
			if source := mount.Get("SourceVolume"); source != nil && (source.Text == name || source.Text == "" || name == "") {
				written = written || !strings.EqualFold(mount.Get("ReadOnly").String(), "true")
			}
			return true
		})
		if name == "" {
			name = "the volume on line " + strconv.Itoa(volume.Line)
		}
		if written {
			names = append(names, name)
		}
		return false
	})
	return names
}
