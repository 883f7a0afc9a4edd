package check

import (
	"slices"

	"example.com/cfn-ecs/internal/diagnose"
	"example.com/cfn-ecs/internal/template"
)

// acls returns the network ACLs of the subnets that hold a task or one of its mount targets.
func (c *scenario) acls(task diagnose.Task) map[diagnose.Value]diagnose.ACL {
	subnets := slices.Clone(task.Network.Subnets.Items)
	for _, volume := range task.Volumes.Items {
		if volume.EFS != nil {
			for _, target := range volume.EFS.FileSystem.Targets.Items {
				subnets = append(subnets, target.Subnet)
			}
		}
	}
	acls := make(map[diagnose.Value]diagnose.ACL, len(subnets))
	for _, subnet := range subnets {
		acls[subnet.ID] = c.acl(subnet)
	}
	return acls
}

func (c *scenario) acl(subnet diagnose.Subnet) diagnose.ACL {
	associations := c.linked(aclOf, subnet.ID)
	if len(associations.Items) > 0 {
		id := c.id(c.value(associations.Items[0].Properties, "NetworkAclId"))
		return remember(c, c.aclsByID, id, func() diagnose.ACL { return c.declaredACL(id) })
	}
	// A new VPC's default ACL allows everything, unless entries are added to it through the VPC's attribute.
	if associations.Complete && c.isPrivate(subnet.VPC) && len(c.links[link{entriesOf, subnet.VPC}]) == 0 {
		all := []diagnose.ACLEntry{{Permit: diagnose.AllowAll, Allow: true}}
		return diagnose.ACL{Inbound: all, Outbound: all}
	}
	return diagnose.ACL{}
}

// declaredACL gives no entries unless all of them, and their order, are known.
func (c *scenario) declaredACL(id diagnose.Value) diagnose.ACL {
	acl, entries := diagnose.ACL{ID: id}, c.linked(entriesOf, id)
	if !entries.Complete {
		return acl
	}
	ruleNumber := func(r *template.Resource) diagnose.Fact[int] { return number(c.value(r.Properties, "RuleNumber")) }
	slices.SortStableFunc(entries.Items, func(a, b *template.Resource) int { return ruleNumber(a).Value - ruleNumber(b).Value })
	for _, r := range entries.Items {
		allow := keyword(c.value(r.Properties, "RuleAction"), "deny", "allow").Is("allow")
		egress := flag(c.value(r.Properties, "Egress"), false)
		if !ruleNumber(r).Known || egress == diagnose.Maybe || allow == diagnose.Maybe {
			return diagnose.ACL{ID: id}
		}
		entry := diagnose.ACLEntry{Allow: allow == diagnose.Yes, Permit: diagnose.Permit{
			Protocol: optional(c.value(r.Properties, "Protocol")), CIDR: optional(c.value(r.Properties, "CidrBlock")),
			From: number(c.value(r.Properties, "PortRange", "From")), To: number(c.value(r.Properties, "PortRange", "To")),
		}}
		if egress == diagnose.Yes {
			acl.Outbound = append(acl.Outbound, entry)
		} else {
			acl.Inbound = append(acl.Inbound, entry)
		}
	}
	denyAll := diagnose.ACLEntry{Permit: diagnose.AllowAll} // the entry that ends every ACL
	acl.Inbound, acl.Outbound = append(acl.Inbound, denyAll), append(acl.Outbound, denyAll)
	return acl
}
