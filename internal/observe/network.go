package observe

import (
	"context"
	"errors"

	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ec2/types"

	"example.com/cfn-ecs/internal/diagnose"
)

// Endpoint describes subnets and security groups. Each id gives one item, of which only the id may be known.
// With no ids, a list is unknown and no call is made.
func (o *Observer) Endpoint(ctx context.Context, subnetIDs, groupIDs []string) (diagnose.Endpoint, error) {
	subnets, subnetsErr := o.Subnets(ctx, subnetIDs)
	groups, groupsErr := o.SecurityGroups(ctx, groupIDs)
	return diagnose.Endpoint{Subnets: subnets, Groups: groups}, errors.Join(subnetsErr, groupsErr)
}

// Subnets is half of Endpoint. A call that names ids is never paged.
func (o *Observer) Subnets(ctx context.Context, ids []string) (diagnose.List[diagnose.Subnet], error) {
	if len(ids) == 0 {
		return diagnose.List[diagnose.Subnet]{}, nil
	}
	out, err := o.API.DescribeSubnets(ctx, &ec2.DescribeSubnetsInput{SubnetIds: ids})
	subnets := make([]diagnose.Subnet, len(ids))
	for i, id := range ids {
		subnets[i].ID = diagnose.Known(id)
		if err != nil {
			continue
		}
		for _, s := range out.Subnets {
			if known(s.SubnetId) == subnets[i].ID {
				subnets[i].VPC, subnets[i].CIDR = known(s.VpcId), known(s.CidrBlock)
				subnets[i].Zone, subnets[i].ZoneID = known(s.AvailabilityZone), known(s.AvailabilityZoneId)
			}
		}
	}
	return diagnose.All(subnets...), o.tolerate(err)
}

// SecurityGroups is the other half of Endpoint.
func (o *Observer) SecurityGroups(ctx context.Context, ids []string) (diagnose.List[diagnose.SecurityGroup], error) {
	if len(ids) == 0 {
		return diagnose.List[diagnose.SecurityGroup]{}, nil
	}
	out, err := o.API.DescribeSecurityGroups(ctx, &ec2.DescribeSecurityGroupsInput{GroupIds: ids})
	groups := make([]diagnose.SecurityGroup, len(ids))
	for i, id := range ids {
		groups[i].ID = diagnose.Known(id)
		if err != nil {
			continue
		}
		for _, g := range out.SecurityGroups {
			if known(g.GroupId) == groups[i].ID {
				groups[i].Ingress, groups[i].Egress = permits(g.IpPermissions), permits(g.IpPermissionsEgress)
			}
		}
	}
	return diagnose.All(groups...), o.tolerate(err)
}

func permits(permissions []types.IpPermission) diagnose.List[diagnose.Permit] {
	var all []diagnose.Permit
	for _, p := range permissions {
		add := func(group, cidr *string) {
			all = append(all, diagnose.Permit{
				Protocol: known(p.IpProtocol), From: number(p.FromPort), To: number(p.ToPort),
				Group: known(group), CIDR: known(cidr),
			})
		}
		for _, pair := range p.UserIdGroupPairs {
			add(pair.GroupId, nil)
		}
		for _, block := range p.IpRanges {
			add(nil, block.CidrIp)
		}
		for _, block := range p.Ipv6Ranges {
			add(nil, block.CidrIpv6)
		}
		for range p.PrefixListIds {
			add(nil, nil)
		}
	}
	return diagnose.All(all...)
}
