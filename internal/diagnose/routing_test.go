package diagnose_test

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	d "example.com/cfn-ecs/internal/diagnose"
	"example.com/cfn-ecs/internal/finding"
)

type routing struct {
	service d.Service
	entry   d.Entry
	routes  d.List[d.Route]
}

func zoned(zone string) d.Subnet {
	return d.Subnet{ID: d.Known("subnet-" + zone), VPC: d.Known("vpc"), Zone: d.Known(zone)}
}

func soundRouting() *routing {
	fromFront := d.Permit{Protocol: d.Known("tcp"), From: d.Have(80), To: d.Have(81), Group: d.Known("front")}
	return &routing{
		service: d.Service{
			ID: d.Known("web"), Controller: d.Known("ECS"), Strategy: d.Known("ROLLING"), Express: d.No, NetworkMode: d.Known("awsvpc"),
			Containers: d.All(d.Container{Name: d.Known("app"), Ports: d.All(d.Have(80))}),
			Network:    d.Endpoint{Subnets: d.All(zoned("a")), Groups: d.All(d.SecurityGroup{ID: d.Known("back"), Ingress: d.All(fromFront)})},
		},
		entry: d.Entry{Container: d.Known("app"), Port: d.Have(80), Group: d.TargetGroup{
			ID: d.Known("blue"), TargetType: d.Known("ip"), VPC: d.Known("vpc"), HealthCheck: d.HealthCheck{Port: d.Known("81")},
			Balancer: d.Balancer{Type: d.Known("application"), Network: d.Endpoint{
				Subnets: d.All(zoned("a"), zoned("b")), Groups: d.All(d.SecurityGroup{ID: d.Known("front"), Egress: d.All(d.AllowAll)}),
			}},
		}},
		routes: d.All(d.Route{Forwards: d.All(d.Forward{Group: d.Known("blue"), Weight: d.Have(0)})}),
	}
}

func (r *routing) rules(severities ...finding.Severity) (names []string) {
	all := append(d.Fits(r.service, r.entry), d.Supported(r.service), d.Forwarded(r.service, r.entry, r.routes))
	for _, f := range finding.With(append(all, d.Reachable(r.service, r.entry)...), severities...) {
		names = append(names, f.Rule)
	}
	return names
}

func (r *routing) ingress() *d.Permit { return &r.service.Network.Groups.Items[0].Ingress.Items[0] }

var routingFaults = []struct {
	rule  string
	apply func(*routing)
}{
	{d.RuleServiceUnsupported, func(r *routing) { r.service.Controller = d.Known("EXTERNAL") }},
	{d.RuleServiceUnsupported, func(r *routing) { r.service.Strategy = d.Known("CANARY") }},
	{d.RuleContainerPort, func(r *routing) { r.entry.Container = d.Known("sidecar") }},
	{d.RuleContainerPort, func(r *routing) { r.entry.Port = d.Have(81) }},
	{d.RuleTargetType, func(r *routing) { r.service.NetworkMode = d.Known("host") }},
	{d.RuleTargetType, func(r *routing) { r.service.NetworkMode = d.Known("none") }},
	{d.RuleTargetGroupVPC, func(r *routing) { r.entry.Group.VPC = d.Known("far") }},
	{d.RuleGroupNotForwarded, func(r *routing) { r.routes.Items[0].Forwards.Items[0].Group = d.Known("green") }},
	{d.RuleBalancerZone, func(r *routing) { r.service.Network.Subnets = d.All(zoned("c")) }},
	{d.RuleHealthCheckBlocked, func(r *routing) { r.ingress().To = d.Have(80) }},
	{d.RuleTrafficBlocked, func(r *routing) { r.ingress().From = d.Have(81) }},
	{d.RuleHealthCheckBlocked, func(r *routing) {
		r.entry.Group.HealthCheck.Port = d.Known("traffic-port")
		r.entry.Group.Balancer.Network.Groups.Items[0].Egress = d.All[d.Permit]()
	}},
}

func TestEachRoutingFaultBreaksItsOwnRule(t *testing.T) {
	require.Empty(t, soundRouting().rules(finding.Error, finding.Warning, finding.Pending, finding.NotChecked))
	for _, fault := range routingFaults {
		r := soundRouting()
		fault.apply(r)
		require.Equal(t, []string{fault.rule}, r.rules(finding.Error))
	}
}

func TestOneZoneLackingOfSeveralIsAWarning(t *testing.T) {
	r := soundRouting()
	r.service.Network.Subnets = d.All(zoned("a"), zoned("c"))
	require.Equal(t, []string{d.RuleBalancerZone}, r.rules(finding.Warning))
}

func TestAnUnusedGroupIsPendingWhileRoutesMayCome(t *testing.T) {
	r := soundRouting()
	r.entry.Group.Associated, r.routes = d.No, d.List[d.Route]{}
	require.Equal(t, []string{d.RuleGroupNotForwarded}, r.rules(finding.Pending))
}

func TestHidingRoutingFactsNeverAddsAnError(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		r := soundRouting()
		for range random.IntN(3) {
			routingFaults[random.IntN(len(routingFaults))].apply(r)
		}
		before := r.rules(finding.Error)
		s, g := &r.service, &r.entry.Group
		for _, value := range []*d.Value{
			&s.Controller, &s.Strategy, &s.NetworkMode, &s.Containers.Items[0].Name, &s.Network.Subnets.Items[0].Zone,
			&s.Network.Subnets.Items[0].VPC, &r.ingress().Group, &r.ingress().Protocol, &r.entry.Container, &g.ID, &g.TargetType, &g.VPC,
			&g.Balancer.Type, &g.Balancer.Network.Groups.Items[0].ID, &r.routes.Items[0].Forwards.Items[0].Group, &g.HealthCheck.Port,
		} {
			forget(random, value)
		}
		forget(random, &r.entry.Port)
		forget(random, &r.ingress().From)
		forget(random, &s.Containers.Items[0].Ports)
		forget(random, &s.Network.Groups)
		forget(random, &s.Network.Subnets)
		forget(random, &g.Balancer.Network.Groups)
		forget(random, &g.Balancer.Network.Subnets)
		forget(random, &r.routes)
		require.Subset(t, before, r.rules(finding.Error))
	}
}

func forget[T any](random *rand.Rand, fact *T) {
	if random.IntN(8) == 0 {
		*fact = *new(T)
	}
}
