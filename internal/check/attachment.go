package check

import (
	"fmt"
	"slices"

	"example.com/cfn-ecs/internal/diagnose"
	"example.com/cfn-ecs/internal/finding"
	"example.com/cfn-ecs/internal/template"
)

// The rules on who owns a service's list of load balancers.
const (
	RuleAttachmentBesideNative = "attachment-beside-load-balancers"
	RuleDuplicateAttachment    = "duplicate-attachment"
)

func (c *scenario) attachment(r *template.Resource) []finding.Finding {
	service := c.attachedService(r)
	findings := []finding.Finding{c.besideNative(service), c.onlyAttachment(r, service)}
	if service != nil {
		findings = append(findings, diagnose.Supported(diagnose.Service{
			ID: diagnose.Declared(service.ID), Express: diagnose.No,
			Controller: textOr(c.value(service.Properties, "DeploymentController", "Type"), "ECS"),
			Strategy:   textOr(c.value(service.Properties, "DeploymentConfiguration", "Strategy"), "ROLLING"),
		}))
	}
	return append(findings, c.loadBalancers(r, service)...)
}

// attachedService returns the declared service that an attachment refers to, or that has its name and cluster.
func (c *scenario) attachedService(attachment *template.Resource) *template.Resource {
	id := c.id(c.value(attachment.Properties, "Service"))
	if service := c.declared(id, serviceType); service != nil {
		return service
	}
	for _, service := range c.linked(servicesNamed, id).Items {
		if c.sameCluster(attachment, service) {
			return service
		}
	}
	return nil
}

func (c *scenario) sameCluster(a, b *template.Resource) bool {
	return c.clusterName(a).Same(c.clusterName(b)) == diagnose.Yes
}

// clusterName gives one identity to a cluster, whether it is named by reference or by its ClusterName.
func (c *scenario) clusterName(user *template.Resource) diagnose.Value {
	value := c.value(user.Properties, "Cluster")
	if value.Kind == template.Absent {
		return diagnose.Known("default")
	}
	id := c.id(value)
	if cluster := c.declared(id); cluster != nil {
		if name := optional(c.value(cluster.Properties, "ClusterName")); !name.Unknown() {
			return name
		}
	}
	return id
}

func (c *scenario) besideNative(service *template.Resource) finding.Finding {
	f := finding.Finding{Rule: RuleAttachmentBesideNative, Severity: finding.NotChecked, Path: "Service"}
	native := diagnose.Maybe
	if service != nil {
		native = c.has(service.Properties, "LoadBalancers")
	}
	switch native {
	case diagnose.Maybe:
		f.Message = "Not known whether the service's own template has a LoadBalancers property."
	case diagnose.No:
		f.Severity, f.Message = finding.Pass, fmt.Sprintf("Service %s leaves LoadBalancers to the attachment.", service.ID)
	case diagnose.Yes:
		f.Severity = finding.Error
		f.Message = fmt.Sprintf("Service %s has a LoadBalancers property of its own, on line %d. Even an empty one replaces "+
			"the attached target groups when the service is next updated, and traffic is lost behind a green stack.",
			service.ID, c.locate(service.Key, service.Properties, "LoadBalancers").Line)
		f.Fix = "Remove the property and list every entry in the attachment. If CDK wrote an empty list, " +
			"turn off its removeEmptyLoadBalancers flag."
	}
	return f
}

// onlyAttachment blames each attachment of a service but the first in the file.
func (c *scenario) onlyAttachment(r, service *template.Resource) finding.Finding {
	name := c.id(c.value(r.Properties, "Service"))
	candidates := c.linked(attachedTo, name).Items
	if service != nil {
		name = diagnose.Declared(service.ID)
		candidates = slices.Concat(c.linked(attachedTo, name).Items,
			c.linked(attachedTo, c.optionalID(c.value(service.Properties, "ServiceName"))).Items)
	}
	f := finding.Finding{Rule: RuleDuplicateAttachment, Path: "Service"}
	for _, other := range candidates {
		if other.Key.Offset < r.Key.Offset && c.attachedService(other) == service && (service != nil || c.sameCluster(r, other)) {
			f.Severity = finding.Error
			f.Message = fmt.Sprintf("%s and %s both attach service %v. One resource owns a service's whole list, so the second fails.",
				other.ID, r.ID, name)
			f.Fix = fmt.Sprintf("Move the entries of %s into the LoadBalancers of %s.", r.ID, other.ID)
			return f
		}
	}
	f.Severity, f.Message = finding.Pass, fmt.Sprintf("No earlier attachment in the template is for service %v.", name)
	return f
}
