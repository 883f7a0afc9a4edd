package diagnose

import (
	"fmt"
	"slices"
)

// The rules on the way from a task to a mount target.
const (
	RuleEFSMountTarget = "efs-mount-target"
	RuleEFSZone        = "efs-zone"
	RuleEFSVPC         = "efs-vpc"
	RuleEFSVPCDNS      = "efs-vpc-dns"
	RuleEFSIngress     = "efs-ingress"
	RuleEFSEgress      = "efs-egress"
)

var nfsPort = Have(2049)

func (v volumeCheck) network() {
	fs := v.FileSystem
	say := func(format string, args ...any) note {
		return v.note(RuleEFSMountTarget, fileSystemProperty, format, args...)
	}
	if len(fs.Targets.Items) == 0 {
		if fs.Targets.Complete {
			say("File system %s has no mount target.", fs.ID).
				fix("Add an AWS::EFS::MountTarget in each zone where the tasks run.").lacks(Yes, fs.ID)
		} else {
			say("The mount targets of file system %s cannot be seen from here.", fs.ID).unchecked()
		}
		return
	}

	var creating []MountTarget
	for _, target := range fs.Targets.Items {
		if target.Creating && v.check.MayUse(target) {
			creating = append(creating, target)
		}
	}
	if len(creating) > 0 {
		say("%s of file system %s %s still being created.", named("Mount target", creating), fs.ID, agree(creating, "is", "are")).waits()
	} else {
		say("File system %s has mount targets.", fs.ID).pass()
	}
	v.zones()
	v.ingress()
	v.egress()
	v.networkACLs()
}

// MayUse reports whether some task might mount through the target.
func (t Task) MayUse(target MountTarget) bool {
	return len(t.Network.Subnets.Items) == 0 || t.Network.Subnets.Any(target.Subnet.SameZone) != No
}

// sharesVPC says whether the mount targets, which are all in one VPC, are in the subnet's.
func (fs FileSystem) sharesVPC(subnet Subnet) Truth {
	answer := Maybe
	for _, target := range fs.Targets.Items {
		if target.Subnet.ID.Same(subnet.ID) == Yes {
			return Yes
		}
		if same := target.Subnet.VPC.Same(subnet.VPC); same != Maybe {
			answer = same
		}
	}
	return answer
}

// targetFor returns the mount target that tasks in a subnet are known to use: that of their own zone and VPC.
func (fs FileSystem) targetFor(subnet Subnet) (MountTarget, bool) {
	for _, target := range fs.Targets.Items {
		if target.Subnet.SameZone(subnet).And(fs.sharesVPC(subnet)) == Yes {
			return target, true
		}
	}
	return MountTarget{}, false
}

// zones is sure only under Amazon's resolver, which answers for a file system only in a zone that has a mount target.
func (v volumeCheck) zones() {
	fs, subnets := v.FileSystem, v.check.Network.Subnets
	var outside, bare []string
	sure, covered := No, Is(subnets.Complete && len(subnets.Items) > 0)
	for _, subnet := range subnets.Items {
		if fs.sharesVPC(subnet) == No {
			v.note(RuleEFSVPC, fileSystemProperty, "The mount targets of file system %s are in VPC %s, but the tasks run in %s, "+
				"where its name does not resolve.", fs.ID, fs.Targets.Items[0].Subnet.VPC, subnet.VPC).
				fix("Use one VPC. If the two are connected and you resolve the name yourself, " +
					"ignore this, or opt out with MountCheck Mode: Skip.").warn()
			return
		}
		served := fs.Targets.Any(func(target MountTarget) Truth { return target.Subnet.SameZone(subnet) })
		switch {
		case fs.OneZone == Yes && fs.Location.SameZone(subnet) == No:
			outside = append(outside, withZone(subnet))
		case served == No:
			bare = append(bare, withZone(subnet))
		default:
			covered = covered.And(served)
			continue
		}
		sure = sure.Or(fs.sharesVPC(subnet).And(v.check.DNS.Amazon))
	}

	say := func(format string, args ...any) note { return v.note(RuleEFSZone, fileSystemProperty, format, args...) }
	switch {
	case len(outside) > 0:
		say("File system %s is One Zone, in %s, so tasks in %s cannot mount it.", fs.ID, fs.Location.Zone, named("subnet", outside)).
			fix("Run the tasks only in that zone, or use a Regional file system.").fails(sure)
	case len(bare) > 0:
		say("File system %s has no mount target in the zone of %s, so tasks placed there cannot resolve it.", fs.ID, named("subnet", bare)).
			fix("Add an AWS::EFS::MountTarget there, or keep the tasks out of that zone.").lacks(sure, fs.ID)
	case covered == Yes:
		say("File system %s has a mount target in each of the tasks' zones.", fs.ID).pass()
	default:
		say("Whether file system %s has a mount target in each of the tasks' zones is not known.", fs.ID).unchecked()
	}
}

func withZone(subnet Subnet) string {
	if zone, known := subnet.Zone.Text(); known {
		return fmt.Sprintf("%s (%s)", subnet, zone)
	}
	return subnet.String()
}

// crossing is the verdict on one direction of the tasks' connections to a file system.
type crossing struct {
	open    Truth           // for every task
	shut    Truth           // for some task
	targets []SecurityGroup // the groups of the mount targets that cannot be reached
	where   string          // " in subnet a", if only some of the tasks' subnets are cut off
}

// cross tries each of the tasks' subnets against the mount targets that it might use.
func (v volumeCheck) cross(allowed func(tasks, target Endpoint) Truth) crossing {
	fs, network := v.FileSystem, v.check.Network
	subnets := network.Subnets.Items
	if len(subnets) == 0 || !network.Subnets.Complete {
		subnets = append(slices.Clip(subnets), Subnet{})
	}
	result := crossing{open: Yes, shut: No}
	var blocked []Subnet
	for _, subnet := range subnets {
		candidates, local := fs.Targets, fs.sharesVPC(subnet) == Yes
		if own, found := fs.targetFor(subnet); found {
			candidates = All(own)
		}
		reaches := func(m MountTarget) Truth {
			tasks, target := Endpoint{Groups: network.Groups}, Endpoint{Groups: m.Groups}
			if local { // between VPCs, addresses may be translated
				tasks.Subnets, target.Subnets = All(subnet), All(m.Subnet)
			}
			return allowed(tasks, target)
		}
		reachesAll := candidates.Every(reaches)
		result.open = result.open.And(reachesAll)
		result.shut = result.shut.Or(candidates.Any(reaches).Not())
		if reachesAll == No && !subnet.ID.Unknown() {
			blocked = append(blocked, subnet)
		}
		for _, m := range candidates.Items {
			if reaches(m) == No {
				result.targets = append(result.targets, m.Groups.Items...)
			}
		}
	}
	if len(blocked) > 0 && len(blocked) < len(network.Subnets.Items) {
		result.where = " in " + named("subnet", blocked)
	}
	return result
}

func (v volumeCheck) ingress() {
	fs, clients := v.FileSystem, groupIDs(v.check.Network.Groups.Items)
	say := func(format string, args ...any) note {
		return v.note(RuleEFSIngress, fileSystemProperty, format, args...)
	}
	way := v.cross(func(tasks, target Endpoint) Truth { return target.Admits(tasks, nfsPort) })
	switch way.open {
	case Yes:
		say("The mount targets of file system %s let the tasks in on TCP 2049.", fs.ID).pass()
	case Maybe:
		say("Whether the mount targets of file system %s let the tasks in on TCP 2049 is not known.", fs.ID).unchecked()
	case No:
		// Outside awsvpc the instance mounts, and its groups may not be those that we were told of.
		toAnyone := v.cross(func(_, target Endpoint) Truth { return target.Admits(Endpoint{}, nfsPort) })
		sure := toAnyone.shut.Or(way.shut.And(v.check.NetworkMode.Is("awsvpc")))
		groups, from, source := groupIDs(way.targets), "the tasks", "the tasks' group"
		if len(clients) > 0 {
			from, source = Names(clients), clients[0].String()
		}
		say("%s of file system %s %s not let in TCP 2049 from %s%s.",
			named("Security group", groups), fs.ID, agree(groups, "does", "do"), from, way.where).
			fix("Add an ingress rule to %s: IpProtocol tcp, FromPort 2049, ToPort 2049, SourceSecurityGroupId %s.", groups[0], source).
			lacks(sure, slices.Concat(groups, clients)...)
	}
}

func (v volumeCheck) egress() {
	fs, clients := v.FileSystem, groupIDs(v.check.Network.Groups.Items)
	say := func(format string, args ...any) note {
		return v.note(RuleEFSEgress, fileSystemProperty, format, args...)
	}
	way := v.cross(func(tasks, target Endpoint) Truth { return tasks.LetsOut(target, nfsPort) })
	switch way.open {
	case Yes:
		say("The tasks may reach file system %s on TCP 2049.", fs.ID).pass()
	case Maybe:
		say("Whether the tasks may reach file system %s on TCP 2049 is not known.", fs.ID).unchecked()
	case No:
		destination := "the mount targets' group"
		if len(way.targets) > 0 {
			destination = way.targets[0].String()
		}
		say("%s of the tasks%s %s not let out TCP 2049 to file system %s.",
			named("Security group", clients), way.where, agree(clients, "does", "do"), fs.ID).
			fix("Add an egress rule to %s: IpProtocol tcp, FromPort 2049, ToPort 2049, DestinationSecurityGroupId %s.",
				clients[0], destination).lacks(way.shut.And(v.check.NetworkMode.Is("awsvpc")), clients...)
	}
}

// groupIDs returns each group's id once.
func groupIDs(groups []SecurityGroup) []Value {
	var ids []Value
	for _, group := range groups {
		if !slices.Contains(ids, group.ID) {
			ids = append(ids, group.ID)
		}
	}
	return ids
}

func (v volumeCheck) vpcDNS() {
	dns := v.check.DNS
	say := func(format string, args ...any) note {
		return v.note(RuleEFSVPCDNS, fileSystemProperty, format, args...)
	}
	var off []string
	if dns.Support == No {
		off = append(off, "EnableDnsSupport")
	}
	if dns.Hostnames == No {
		off = append(off, "EnableDnsHostnames")
	}
	switch {
	case len(off) > 0:
		say("VPC %s has %s off, so the names of file systems do not resolve in it.", dns.VPC, Names(off)).
			fix("Set %s to true.", Names(off)).lacks(dns.Amazon, dns.VPC)
	case dns.Amazon == No:
		say("VPC %s has resolvers of its own, which must forward the names of file systems to Amazon's.", dns.VPC).unchecked()
	case dns.Support.And(dns.Hostnames).And(dns.Amazon) == Yes:
		say("VPC %s resolves the names of file systems.", dns.VPC).pass()
	default:
		say("The DNS settings of the tasks' VPC are not known.").unchecked()
	}
}
