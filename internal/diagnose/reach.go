package diagnose

import (
	"strconv"

	"example.com/cfn-ecs/internal/finding"
)

// The rules on the way from a load balancer to the tasks.
const (
	RuleBalancerZone       = "load-balancer-zone"
	RuleHealthCheckBlocked = "health-check-blocked"
	RuleTrafficBlocked     = "traffic-blocked"
)

// Reachable says whether the group's load balancer can reach the tasks: by its zones, and through security groups.
func Reachable(s Service, e Entry) []finding.Finding {
	findings := []finding.Finding{coversZones(s, e), letsThrough(s, e, RuleHealthCheckBlocked, "health checks", e.healthPort())}
	// With a health port of its own, a target can be healthy and still get no request through.
	if health := e.healthPort(); health.Known && e.Port.Known && health != e.Port {
		switch e.Group.Balancer.Type {
		case Known("application"):
			findings = append(findings, letsThrough(s, e, RuleTrafficBlocked, "requests", e.Port))
		case Known("network"):
			findings = append(findings, admitsAnyone(s, e))
		}
	}
	return findings
}

// admitsAnyone is all that can be asked behind a network load balancer, where the source may be the client.
func admitsAnyone(s Service, e Entry) finding.Finding {
	p := point{RuleTrafficBlocked, s.ID, e.Path + ".TargetGroupArn"}
	if e.Group.Protocol.Is("TCP").Or(e.Group.Protocol.Is("TLS")) != Yes || s.Network.Admits(Endpoint{}, e.Port) != No {
		return p.holds(Maybe, "security groups let the clients of %v through to port %v", e.Group.ID, e.Port)
	}
	return withFix(p.says(finding.Error, "The tasks' security group %s admits no one on TCP %v, so requests for %v time out.",
		Names(s.Network.Groups.Items), e.Port, e.Group.ID), "Add an ingress rule for TCP %v from the load balancer or its clients.", e.Port)
}

func (e Entry) healthPort() Fact[int] {
	text, _ := e.Group.HealthCheck.Port.Text()
	if text == "traffic-port" {
		return e.Port
	}
	port, err := strconv.Atoi(text)
	return Fact[int]{port, err == nil}
}

func coversZones(s Service, e Entry) finding.Finding {
	p, balancer := point{RuleBalancerZone, s.ID, e.Path + ".TargetGroupArn"}, e.Group.Balancer
	covered := func(subnet Subnet) Truth {
		if len(balancer.Network.Subnets.Items) == 0 {
			return Maybe
		}
		return balancer.Network.Subnets.Any(subnet.SameZone)
	}
	var lacking []string
	for _, subnet := range s.Network.Subnets.Items {
		if covered(subnet) == No {
			lacking = append(lacking, subnet.Zone.String()+" (subnet "+subnet.String()+")")
		}
	}
	if len(lacking) == 0 {
		return p.holds(s.Network.Subnets.Every(covered), "load balancer of %v has every zone that the tasks run in", e.Group.ID)
	}
	severity := finding.Warning // ECS may happen to place every task elsewhere
	if s.Network.Subnets.Any(covered) == No {
		severity = finding.Error
	}
	return withFix(p.says(severity, "Load balancer %v has no subnet in zone %s, where tasks of service %v run: targets there stay unused.",
		balancer.ID, Names(lacking), s.ID), "Add a subnet in that zone to the load balancer, or keep the tasks out of it.")
}

func letsThrough(s Service, e Entry, rule, what string, port Fact[int]) finding.Finding {
	p, balancer := point{rule, s.ID, e.Path + ".TargetGroupArn"}, e.Group.Balancer
	in, out := s.Network.Admits(balancer.Network, port), balancer.Network.LetsOut(s.Network, port)
	tasks, source := Names(s.Network.Groups.Items), Names(balancer.Network.Groups.Items)
	if source == "" {
		source = "the load balancer's subnets"
	}
	switch {
	case in == No:
		return withFix(p.says(finding.Error, "The tasks' security group %s does not admit %s on TCP %v, so %s for %v time out.",
			tasks, source, port, what, e.Group.ID), "Add an ingress rule for TCP %v from %s.", port, source)
	case out == No:
		return withFix(p.says(finding.Error, "The load balancer's security group %s lets nothing out to the tasks on TCP %v, "+
			"so %s for %v time out.", source, port, what, e.Group.ID), "Add an egress rule for TCP %v to the tasks' security group.", port)
	case len(balancer.Network.Groups.Items) == 0 && balancer.Network.Groups.Complete:
		out = Yes
	}
	return p.holds(in.And(out), "security groups let %s for %v through to TCP %v", what, e.Group.ID, port)
}
