package sim

import (
	"cmp"
	"net/netip"
	"slices"
	"strings"
)

// A Permission is one rule of a security group. It names one peer: a CIDR of either family, a group or a prefix list.
type Permission struct {
	Egress           bool
	Protocol         string // tcp, udp, a protocol number, or -1 for all
	FromPort, ToPort int32
	CIDR             string
	Group            string
}

// AllEgress is the rule that a new security group has.
var AllEgress = Permission{Egress: true, Protocol: "-1", CIDR: "0.0.0.0/0"}

// SecurityGroupSpec describes a security group.
type SecurityGroupSpec struct {
	ID          string
	VPC         string
	Name        string
	Permissions []Permission // gains AllEgress if it has no egress rule, as in CloudFormation
}

type securityGroup struct {
	record
	vpc         *vpc
	name        string
	permissions []Permission
	watchers    watchers
}

func securityGroupNotFound(id string) error {
	return apiError("InvalidGroup.NotFound", "The security group '%s' does not exist", id)
}

// CreateSecurityGroup makes a security group and returns its id.
func (a *AWS) CreateSecurityGroup(spec SecurityGroupSpec) (string, error) {
	v, ok := a.vpcs.get(spec.VPC)
	if !ok {
		return "", vpcNotFound(spec.VPC)
	}
	id := a.newID(spec.ID, "sg")
	g := a.securityGroups.add(&securityGroup{record: a.newRecord(id), vpc: v, name: cmp.Or(spec.Name, id)})
	permissions := slices.Clone(spec.Permissions)
	if !slices.ContainsFunc(permissions, func(p Permission) bool { return p.Egress }) {
		permissions = append(permissions, AllEgress)
	}
	if err := a.setPermissions(g, permissions); err != nil {
		g.deleted = g.created
		return "", err
	}
	use(1, v)
	return id, nil
}

// Authorize adds a rule to a security group. Adding one that it has changes nothing.
func (a *AWS) Authorize(groupID string, p Permission) error {
	g, ok := a.securityGroups.get(groupID)
	if !ok {
		return securityGroupNotFound(groupID)
	}
	if slices.Contains(g.permissions, p) {
		return nil
	}
	if err := a.referTo(g, p, 1); err != nil {
		return err
	}
	g.permissions = append(g.permissions, p)
	a.recheck(&g.watchers)
	return nil
}

// Revoke removes a rule from a security group, if it is there.
func (a *AWS) Revoke(groupID string, p Permission) error {
	g, ok := a.securityGroups.get(groupID)
	if !ok {
		return securityGroupNotFound(groupID)
	}
	i := slices.Index(g.permissions, p)
	if i < 0 {
		return nil
	}
	g.permissions = slices.Delete(g.permissions, i, i+1)
	a.recheck(&g.watchers)
	return a.referTo(g, p, -1)
}

// DeleteSecurityGroup deletes a group that no network interface has and no other group's rule names.
func (a *AWS) DeleteSecurityGroup(id string) error {
	g, ok := a.securityGroups.get(id)
	if !ok {
		return securityGroupNotFound(id)
	}
	if err := a.deleteUnused(&g.record, "resource %s has a dependent object"); err != nil {
		return err
	}
	use(-1, g.vpc)
	return a.dropReferences(g)
}

func (a *AWS) setPermissions(g *securityGroup, permissions []Permission) error {
	for _, p := range permissions {
		if err := a.Authorize(g.id, p); err != nil {
			return cmp.Or(a.dropReferences(g), err)
		}
	}
	return nil
}

func (a *AWS) dropReferences(g *securityGroup) error {
	for _, p := range g.permissions {
		if err := a.referTo(g, p, -1); err != nil {
			return err
		}
	}
	return nil
}

// referTo counts a rule of g as n users of the group that it names.
func (a *AWS) referTo(g *securityGroup, p Permission, n int) error {
	if p.Group == "" || p.Group == g.id {
		return nil
	}
	peer, ok := a.securityGroups.get(p.Group)
	if !ok {
		return securityGroupNotFound(p.Group)
	}
	use(n, peer)
	return nil
}

// reaches reports whether the network ACL and the security groups at both ends let a TCP connection through.
func reaches(from, to endpoint, port int32) bool {
	blocked := to.subnet != nil && to.subnet != from.subnet && slices.Contains(to.subnet.blockedPorts, port)
	return !blocked && from.permits(true, to, port) && to.permits(false, from, port)
}

func (e endpoint) permits(egress bool, peer endpoint, port int32) bool {
	return len(e.groups) == 0 || slices.ContainsFunc(e.groups, func(g *securityGroup) bool {
		return g.assumed || slices.ContainsFunc(g.permissions, func(p Permission) bool {
			return p.Egress == egress && p.covers(port) && p.names(peer)
		})
	})
}

func (p Permission) covers(port int32) bool {
	isTCP := strings.EqualFold(p.Protocol, "tcp") || p.Protocol == "6"
	return p.Protocol == "-1" || isTCP && p.FromPort <= port && port <= p.ToPort
}

func (p Permission) names(peer endpoint) bool {
	if p.Group != "" {
		groupsUnknown := peer.subnet == nil && len(peer.groups) == 0
		return groupsUnknown || slices.ContainsFunc(peer.groups, func(g *securityGroup) bool { return g.id == p.Group || g.assumed })
	}
	cidr, err := netip.ParsePrefix(p.CIDR)
	return err != nil || !peer.addressKnown() || cidr.Contains(peer.address)
}
