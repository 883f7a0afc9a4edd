package check

import (
	"example.com/cfn-ecs/internal/diagnose"
	"example.com/cfn-ecs/internal/template"
)

// endpoint reads the Subnets and SecurityGroups of a mapping.
func (c *scenario) endpoint(n *template.Node) diagnose.Endpoint {
	return diagnose.Endpoint{
		Subnets: stated(scalars(c.value(n, "Subnets"), c.subnet)),
		Groups:  stated(scalars(c.value(n, "SecurityGroups"), c.securityGroup)),
	}
}

// stated makes an empty list unknown: AWS then picks something, such as the VPC's default group.
func stated[T any](list diagnose.List[T]) diagnose.List[T] {
	list.Complete = list.Complete && len(list.Items) > 0
	return list
}

func (c *scenario) serviceNetwork(service *template.Resource) diagnose.Endpoint {
	return c.endpoint(c.get(service.Properties, "NetworkConfiguration", "AwsvpcConfiguration"))
}

func (c *scenario) subnet(v template.Value) diagnose.Subnet {
	subnet := diagnose.Subnet{ID: c.id(v)}
	if r := c.declared(subnet.ID, subnetType); r != nil {
		subnet.VPC = c.optionalID(c.value(r.Properties, "VpcId"))
		subnet.Zone = optional(c.value(r.Properties, "AvailabilityZone"))
		subnet.ZoneID = optional(c.value(r.Properties, "AvailabilityZoneId"))
		subnet.CIDR = optional(c.value(r.Properties, "CidrBlock"))
	}
	return subnet
}

// optional is for a string that AWS chooses when it is left out.
func optional(v template.Value) diagnose.Value {
	if v.Kind == template.Absent {
		return diagnose.Value{}
	}
	return text(v)
}

func (c *scenario) optionalID(v template.Value) diagnose.Value {
	if v.Kind == template.Absent {
		return diagnose.Value{}
	}
	return c.id(v)
}

func (c *scenario) securityGroup(v template.Value) diagnose.SecurityGroup {
	id := c.id(v)
	r := c.declared(id, securityGroupType)
	if r == nil {
		return diagnose.SecurityGroup{ID: id}
	}
	return remember(c, c.groups, id, func() diagnose.SecurityGroup {
		ingress, moreIngress := c.permits(r, "SecurityGroupIngress", "SourceSecurityGroupId", ingressOf, ingressByName)
		egress, moreEgress := c.permits(r, "SecurityGroupEgress", "DestinationSecurityGroupId", egressOf)
		group := diagnose.SecurityGroup{
			ID: id, Ingress: flatten(diagnose.All(ingress, moreIngress)), Egress: flatten(diagnose.All(egress, moreEgress)),
		}
		switch {
		case len(egress.Items) > 0:
		case egress.Complete && len(moreEgress.Items) == 0:
			group.Egress.Items = []diagnose.Permit{diagnose.AllowAll}
		default: // only a rule of the group's own is sure to displace the default one
			group.Egress.Complete = false
		}
		return group
	})
}

// permits reads one direction of a group: its own rules, and those that are resources.
func (c *scenario) permits(group *template.Resource, property, peer string, by ...relation) (own, others diagnose.List[diagnose.Permit]) {
	permit := func(n *template.Node, _ string) diagnose.Permit {
		return diagnose.Permit{
			Protocol: optional(c.value(n, "IpProtocol")), From: number(c.value(n, "FromPort")), To: number(c.value(n, "ToPort")),
			Group: c.optionalID(c.value(n, peer)), CIDR: optional(c.value(n, "CidrIp")),
		}
	}
	resources := flatten(mapped(diagnose.All(by...), func(rel relation) diagnose.List[*template.Resource] {
		return c.linked(rel, diagnose.Declared(group.ID))
	}))
	return objects(c, c.get(group.Properties, property), permit),
		mapped(resources, func(r *template.Resource) diagnose.Permit { return permit(r.Properties, "") })
}

// dns describes the VPC of the first subnet that names one.
func (c *scenario) dns(subnets []diagnose.Subnet) diagnose.DNS {
	for _, subnet := range subnets {
		if vpc := c.declared(subnet.VPC, vpcType); vpc != nil {
			return diagnose.DNS{
				VPC:       subnet.VPC,
				Support:   flag(c.value(vpc.Properties, "EnableDnsSupport"), true),
				Hostnames: flag(c.value(vpc.Properties, "EnableDnsHostnames"), false),
				Amazon:    c.linked(dhcpOf, subnet.VPC).Every(c.keepsAmazonDNS),
			}
		}
	}
	return diagnose.DNS{}
}

func (c *scenario) keepsAmazonDNS(association *template.Resource) diagnose.Truth {
	options := c.declared(c.id(c.value(association.Properties, "DhcpOptionsId")), dhcpOptionsType)
	if options == nil {
		return diagnose.Maybe
	}
	return stated(scalars(c.value(options.Properties, "DomainNameServers"), text)).Every(func(server diagnose.Value) diagnose.Truth {
		return server.Is("AmazonProvidedDNS")
	})
}
