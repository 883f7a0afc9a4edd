package diagnose

import (
	"net/netip"
	"strings"
)

// Subnet is a subnet. Zone names differ between accounts, so compare zones with SameZone.
type Subnet struct {
	ID, VPC      Value
	Zone, ZoneID Value
	CIDR         Value // IPv4
}

func (s Subnet) String() string { return s.ID.String() }

// SameZone says whether two subnets are in one availability zone.
func (s Subnet) SameZone(t Subnet) Truth {
	if s.ID.Same(t.ID) == Yes {
		return Yes
	}
	if same := s.ZoneID.Same(t.ZoneID); same != Maybe {
		return same
	}
	return s.Zone.Same(t.Zone)
}

// SecurityGroup is a group with its rules. A group with no egress rules of its own has AllowAll.
type SecurityGroup struct {
	ID              Value
	Ingress, Egress List[Permit]
}

func (g SecurityGroup) String() string { return g.ID.String() }

// Permit is one rule of a security group, for one peer: a Group or a CIDR. With neither, as for a prefix list, the
// peer is unknown.
type Permit struct {
	Protocol    Value // a name or a number; -1 is all, on every port
	From, To    Fact[int]
	Group, CIDR Value
}

// AllowAll is the egress rule that a new group has.
var AllowAll = Permit{Protocol: Known("-1"), CIDR: Known("0.0.0.0/0")}

// Endpoint is one end of a connection: tasks, a load balancer or a mount target.
type Endpoint struct {
	Groups  List[SecurityGroup]
	Subnets List[Subnet]
}

// Admits says whether e's groups let in TCP to port from client. It is Maybe if only some of client's subnets may enter.
func (e Endpoint) Admits(client Endpoint, port Fact[int]) Truth {
	return e.allows(func(g SecurityGroup) List[Permit] { return g.Ingress }, client, port)
}

// LetsOut says whether e's groups let out TCP to port on server.
func (e Endpoint) LetsOut(server Endpoint, port Fact[int]) Truth {
	return e.allows(func(g SecurityGroup) List[Permit] { return g.Egress }, server, port)
}

func (e Endpoint) allows(rules func(SecurityGroup) List[Permit], peer Endpoint, port Fact[int]) Truth {
	if len(e.Groups.Items) == 0 {
		return Maybe // the VPC's default group applies, or none at all
	}
	from := func(subnet Subnet) Truth {
		return e.Groups.Any(func(g SecurityGroup) Truth {
			return rules(g).Any(func(p Permit) Truth { return p.covers(port).And(p.matches(peer, subnet)) })
		})
	}
	anywhere := from(Subnet{})
	switch {
	case anywhere != Maybe || len(peer.Subnets.Items) == 0:
		return anywhere
	case peer.Subnets.Every(from) == Yes:
		return Yes
	case peer.Subnets.Any(from) == No:
		return No
	}
	return Maybe
}

func (p Permit) covers(port Fact[int]) Truth {
	protocol, known := p.Protocol.Text()
	switch protocol = strings.ToLower(protocol); {
	case !known:
		return Maybe
	case protocol == "-1" || protocol == "all":
		return Yes
	case protocol != "tcp" && protocol != "6":
		return No
	case !p.From.Known || !p.To.Known || !port.Known:
		return Maybe
	}
	return Is(p.From.Value <= port.Value && port.Value <= p.To.Value)
}

// matches says whether the rule's peer takes in the part of an endpoint that is in subnet.
func (p Permit) matches(peer Endpoint, subnet Subnet) Truth {
	if !p.Group.Unknown() {
		if len(peer.Groups.Items) == 0 {
			return Maybe
		}
		return peer.Groups.Any(func(g SecurityGroup) Truth { return g.ID.Same(p.Group) })
	}
	allowed, ok := prefix(p.CIDR)
	if ok && allowed.Bits() == 0 || p.CIDR.Same(subnet.CIDR) == Yes {
		return Yes
	}
	addresses, known := prefix(subnet.CIDR)
	switch {
	case !ok || !known:
		return Maybe
	case !allowed.Overlaps(addresses):
		return No
	case allowed.Bits() <= addresses.Bits():
		return Yes
	}
	return Maybe
}

// prefix parses a known IPv4 block. Whether a connection would use IPv6 is never known.
func prefix(cidr Value) (netip.Prefix, bool) {
	text, _ := cidr.Text()
	p, err := netip.ParsePrefix(text)
	return p, err == nil && p.Addr().Is4()
}
