package diagnose

import "slices"

// The rules on what lies between two subnets.
const (
	RuleEFSNetworkACL = "efs-network-acl"
	RuleEFSRoute      = "efs-route"
)

// ACL is a network ACL. Each direction has all of its entries in order of number, or none if they are unknown.
type ACL struct {
	ID                Value
	Inbound, Outbound []ACLEntry
}

// ACLEntry allows or denies what its Permit, which has a CIDR, describes.
type ACLEntry struct {
	Permit
	Allow bool
}

// passes says whether entries let through TCP with a subnet, on ports from first to last. The first entry to match
// decides, so the answer is sure only if all that match in part agree with the first that matches in full.
func passes(entries []ACLEntry, peer Subnet, first, last int) Truth {
	var verdicts []bool
	for _, entry := range entries {
		addresses := entry.matches(Endpoint{}, peer)
		ends := entry.covers(Have(first)).Or(entry.covers(Have(last)))
		within := entry.covers(entry.From).And(Is(first <= entry.From.Value && entry.From.Value <= last))
		if addresses.And(ends.Or(within)) == No {
			continue
		}
		verdicts = append(verdicts, entry.Allow)
		if addresses.And(entry.covers(Have(first))).And(entry.covers(Have(last))) == Yes {
			if slices.Contains(verdicts, !entry.Allow) {
				break
			}
			return Is(entry.Allow)
		}
	}
	return Maybe
}

// passesReplies allows for any port that a client might connect from.
func passesReplies(entries []ACLEntry, peer Subnet) Truth {
	return passes(entries, peer, 1024, 65535).Or(passes(entries, peer, 1, 65535).And(Maybe))
}

// networkACLs follows a connection out of the task's subnet, into the mount target's, and back.
func (v volumeCheck) networkACLs() {
	fs, subnets := v.FileSystem, v.check.Network.Subnets
	say := func(format string, args ...any) note {
		return v.note(RuleEFSNetworkACL, fileSystemProperty, format, args...)
	}
	open := Is(subnets.Complete && len(subnets.Items) > 0).Or(Maybe)
	for _, near := range subnets.Items {
		target, found := fs.targetFor(near)
		far := target.Subnet
		if !found || far.ID.Same(near.ID) != No {
			open = open.And(Is(found).And(far.ID.Same(near.ID)).Or(Maybe)) // within one subnet no ACL applies
			continue
		}
		ours, theirs := v.check.ACLs[near.ID], v.check.ACLs[far.ID]
		for _, leg := range []struct {
			acl         Value
			passes      Truth
			what, entry string
		}{
			{ours.ID, passes(ours.Outbound, far, 2049, 2049), "TCP 2049", "outbound TCP 2049 to " + far.CIDR.String()},
			{theirs.ID, passes(theirs.Inbound, near, 2049, 2049), "TCP 2049", "inbound TCP 2049 from " + near.CIDR.String()},
			{theirs.ID, passesReplies(theirs.Outbound, near), "replies", "outbound TCP 1024-65535 to " + near.CIDR.String()},
			{ours.ID, passesReplies(ours.Inbound, far), "replies", "inbound TCP 1024-65535 from " + far.CIDR.String()},
		} {
			if open = open.And(leg.passes); leg.passes == No {
				say("Network ACL %s blocks %s between the tasks in %s and file system %s in %s.", leg.acl, leg.what, near, fs.ID, far).
					fix("Allow %s, ahead of any entry that denies it.", leg.entry).lacks(Yes, leg.acl, fs.ID)
				return
			}
		}
	}
	if open == Yes {
		say("No network ACL blocks the way to file system %s.", fs.ID).pass()
	} else {
		say("Whether a network ACL blocks the way to file system %s is not known.", fs.ID).unchecked()
	}
}

func (v volumeCheck) route() {
	v.note(RuleEFSRoute, fileSystemProperty, "Routes and firewalls on the way to EFS are not looked at.").unchecked()
}
