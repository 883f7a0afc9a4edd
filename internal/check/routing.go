package check

import (
	"cmp"
	"slices"

	"example.com/cfn-ecs/internal/diagnose"
	"example.com/cfn-ecs/internal/finding"
	"example.com/cfn-ecs/internal/report"
	"example.com/cfn-ecs/internal/template"
	"example.com/cfn-ecs/schemas"
)

func (s *stack) routingSubjects(r *template.Resource) []subject {
	switch {
	case r.Type == serviceType:
		return []subject{{resource: r, rules: func(c *scenario) []report.Item {
			return c.place(r, r.Properties, c.loadBalancers(r, r)...)
		}}}
	case schemas.IsAttachment(r.Type):
		return []subject{{resource: r, rules: func(c *scenario) []report.Item {
			return c.place(r, r.Properties, c.attachment(r)...)
		}}}
	default:
		return nil
	}
}

// loadBalancers checks the LoadBalancers of owner, a service or an attachment. The service is nil if it is not declared.
func (c *scenario) loadBalancers(owner, service *template.Resource) []finding.Finding {
	return append(c.entries(owner, service), c.deadlock(owner, service, func() []finding.Finding {
		return slices.DeleteFunc(c.entries(owner, service), func(f finding.Finding) bool { return f.Rule != diagnose.RuleHealthCheckBlocked })
	})...)
}

func (c *scenario) entries(owner, service *template.Resource) []finding.Finding {
	alternates := map[string]*template.Node{}
	entries := objects(c, c.get(owner.Properties, "LoadBalancers"), func(n *template.Node, index string) diagnose.Entry {
		alternates["LoadBalancers"+index] = c.get(n, "AdvancedConfiguration", "AlternateTargetGroupArn")
		return diagnose.Entry{
			Path: "LoadBalancers" + index, Group: diagnose.TargetGroup{ID: c.id(c.value(n, "TargetGroupArn"))},
			Container: optional(c.value(n, "ContainerName")), Port: number(c.value(n, "ContainerPort")),
		}
	})
	var findings []finding.Finding
	if !entries.Complete {
		findings = append(findings, finding.Finding{
			Rule: diagnose.RuleGroupNotForwarded, Severity: finding.NotChecked, Path: "LoadBalancers",
			Message: "Some entries of LoadBalancers are not known.",
		})
	}
	if len(entries.Items) == 0 {
		return findings
	}
	facts := diagnose.Service{ID: text(c.value(owner.Properties, "Service"))}
	if service != nil {
		facts = c.service(service)
	}
	for _, entry := range entries.Items {
		if entry.Group.ID.Is("") == diagnose.Yes {
			continue // a Classic Load Balancer
		}
		routes := c.routesTo(entry.Group.ID)
		entry.Group = c.targetGroup(entry.Group.ID, routes.Items)
		findings = append(findings, c.forwarded(owner, facts, entry, routes))
		findings = slices.Concat(findings, c.routeOrder(owner, entry, routes), diagnose.Fits(facts, entry), diagnose.Reachable(facts, entry),
			c.alternate(owner, facts, entry, alternates[entry.Path]))
	}
	return findings
}

// alternate checks the group that an entry's next blue/green, linear or canary deployment uses. AWS does not say that it
// refuses one to which nothing forwards.
func (c *scenario) alternate(owner *template.Resource, service diagnose.Service, entry diagnose.Entry, group *template.Node) []finding.Finding {
	if group == nil || textOr(c.value(owner.Properties, "DeploymentConfiguration", "Strategy"), "ROLLING").Is("ROLLING") != diagnose.No {
		return nil
	}
	id, balancer := c.optionalID(c.eval(group)), entry.Group.Balancer
	routes := c.routesTo(id)
	routes.Complete = false
	entry.Group = c.targetGroup(id, routes.Items)
	if len(routes.Items) == 0 {
		entry.Group.Balancer = balancer
	}
	findings := append(diagnose.Fits(service, entry), diagnose.Forwarded(service, entry, mapped(routes, c.route)))
	findings = slices.DeleteFunc(append(findings, diagnose.Reachable(service, entry)...), func(f finding.Finding) bool {
		return f.Rule == diagnose.RuleContainerPort
	})
	for i := range findings {
		findings[i].Path = entry.Path + ".AdvancedConfiguration.AlternateTargetGroupArn"
	}
	return findings
}

func (c *scenario) service(r *template.Resource) diagnose.Service {
	service := diagnose.Service{ID: diagnose.Declared(r.ID), Network: c.serviceNetwork(r)}
	definition := c.definition(c.declared(c.id(c.value(r.Properties, "TaskDefinition"))))
	if definition == nil {
		return service
	}
	service.NetworkMode = c.networkMode(definition)
	service.Containers = stated(objects(c, c.get(definition, "ContainerDefinitions"), func(n *template.Node, _ string) diagnose.Container {
		return diagnose.Container{
			Name: optional(c.value(n, "Name")),
			Ports: objects(c, c.get(n, "PortMappings"), func(mapping *template.Node, _ string) diagnose.Fact[int] {
				return number(c.value(mapping, "ContainerPort"))
			}),
		}
	}))
	return service
}

func (c *scenario) networkMode(definition *template.Node) diagnose.Value {
	return keyword(c.value(definition, "NetworkMode"), "bridge", "awsvpc", "host", "none")
}

func (c *scenario) targetGroup(id diagnose.Value, routes []*template.Resource) diagnose.TargetGroup {
	group := diagnose.TargetGroup{ID: id}
	if len(routes) > 0 {
		group.Balancer = c.balancer(routes[0])
	}
	r := c.declared(id, targetGroupType)
	if r == nil {
		return group
	}
	group.TargetType = keyword(c.value(r.Properties, "TargetType"), "instance", "ip", "lambda", "alb")
	group.VPC = c.optionalID(c.value(r.Properties, "VpcId"))
	group.Protocol = optional(c.value(r.Properties, "Protocol"))
	if group.Protocol.Is("GENEVE") != diagnose.Yes { // whose health checks have other defaults
		group.HealthCheck.Port = textOr(c.value(r.Properties, "HealthCheckPort"), "traffic-port")
	}
	return group
}

// balancer returns the load balancer of a listener or a rule.
func (c *scenario) balancer(route *template.Resource) diagnose.Balancer {
	if route.Type == listenerRuleType {
		if route = c.declared(c.id(c.value(route.Properties, "ListenerArn")), listenerType); route == nil {
			return diagnose.Balancer{}
		}
	}
	balancer := diagnose.Balancer{ID: c.id(c.value(route.Properties, "LoadBalancerArn"))}
	r := c.declared(balancer.ID, balancerType)
	if r == nil {
		return balancer
	}
	balancer.Type, balancer.Network = textOr(c.value(r.Properties, "Type"), "application"), c.endpoint(r.Properties)
	if c.has(r.Properties, "Subnets") == diagnose.No {
		balancer.Network.Subnets = stated(objects(c, c.get(r.Properties, "SubnetMappings"), func(n *template.Node, _ string) diagnose.Subnet {
			return c.subnet(c.value(n, "SubnetId"))
		}))
	}
	if balancer.Type.Is("network") == diagnose.Yes && c.has(r.Properties, "SecurityGroups") == diagnose.No {
		balancer.Network.Groups.Complete = true // it has none, not the default one
	}
	return balancer
}

// routesTo returns the listeners and rules that name a group.
func (c *scenario) routesTo(group diagnose.Value) diagnose.List[*template.Resource] {
	routes := c.linked(routesTo, group)
	routes.Items = slices.DeleteFunc(routes.Items, func(r *template.Resource) bool {
		names := c.route(r).Names(group)
		routes.Complete = routes.Complete && names != diagnose.Maybe
		return names != diagnose.Yes
	})
	return routes
}

func (c *scenario) route(r *template.Resource) diagnose.Route {
	route, property := diagnose.Route{ID: diagnose.Declared(r.ID), Default: r.Type == listenerType}, "Actions"
	if route.Default {
		property = "DefaultActions"
	}
	forward := func(n *template.Node, _ string) diagnose.Forward {
		return diagnose.Forward{Group: c.id(c.value(n, "TargetGroupArn")), Weight: number(c.value(n, "Weight"))}
	}
	route.Forwards = flatten(objects(c, c.get(r.Properties, property), func(action *template.Node, _ string) diagnose.List[diagnose.Forward] {
		route.Action = c.value(action, "Type").Text
		forwards := objects(c, c.get(action, "ForwardConfig", "TargetGroups"), forward)
		if len(forwards.Items) == 0 && c.has(action, "TargetGroupArn") != diagnose.No {
			forwards.Items = append(forwards.Items, forward(action, ""))
		}
		return forwards
	}))
	return route
}

func (c *scenario) forwarded(owner *template.Resource, service diagnose.Service, entry diagnose.Entry,
	routes diagnose.List[*template.Resource],
) finding.Finding {
	facts := mapped(routes, c.route)
	if len(routes.Items) == 0 && routes.Complete {
		for _, suspect := range c.suspects(owner, c.Resource(entry.Group.ID.String())) {
			if route := c.route(suspect); c.exists(suspect) == diagnose.Yes && route.Names(entry.Group.ID) == diagnose.No {
				facts.Items = append(facts.Items, route)
			}
		}
	}
	return diagnose.Forwarded(service, entry, facts)
}

// suspects guesses which routes were meant to forward to a group: the rules that its user depends on, and then the
// routes that are written nearest to it.
func (s *stack) suspects(user, group *template.Resource) []*template.Resource {
	const most = 3
	var suspects []*template.Resource
	for _, n := range user.Node.Get("DependsOn").Elements() {
		if r := s.Resource(n.Text); r != nil && r.Type == listenerRuleType {
			suspects = append(suspects, r)
		}
	}
	distance := func(r *template.Resource) int { return r.Key.Offset - group.Key.Offset }
	middle, _ := slices.BinarySearchFunc(s.routes, 0, func(r *template.Resource, _ int) int { return distance(r) })
	near := slices.Clone(s.routes[max(middle-most, 0):min(middle+most, len(s.routes))])
	slices.SortStableFunc(near, func(a, b *template.Resource) int {
		return cmp.Compare(max(distance(a), -distance(a)), max(distance(b), -distance(b)))
	})
	for _, r := range near {
		if len(suspects) < most && !slices.Contains(suspects, r) {
			suspects = append(suspects, r)
		}
	}
	return suspects
}
