package check

import (
	"encoding/json"

	"example.com/cfn-ecs/internal/diagnose"
	"example.com/cfn-ecs/internal/template"
)

func (c *scenario) fileSystem(id diagnose.Value) diagnose.FileSystem {
	fs := diagnose.FileSystem{ID: id, Targets: mapped(c.linked(targetsOf, id), c.mountTarget)}
	r := c.declared(id, fileSystemType)
	if r == nil {
		return fs
	}
	fs.ARN, fs.Exists, fs.New, fs.Replica = id, diagnose.Yes, diagnose.Yes, diagnose.No
	fs.OneZone, fs.Location.Zone = c.has(r.Properties, "AvailabilityZoneName"), optional(c.value(r.Properties, "AvailabilityZoneName"))
	switch policy := c.value(r.Properties, "FileSystemPolicy"); policy.Kind {
	case template.Absent:
		fs.Policy = diagnose.NoPolicy{}
	case template.Map:
		fs.Policy = policy.Export(func(leaf template.Value) any { return c.id(leaf) })
	default:
		if json.Unmarshal([]byte(policy.Text), &fs.Policy) != nil {
			fs.Policy = nil
		}
	}
	return fs
}

func (c *scenario) mountTarget(r *template.Resource) diagnose.MountTarget {
	return diagnose.MountTarget{
		ID:     diagnose.Declared(r.ID),
		Subnet: c.subnet(c.value(r.Properties, "SubnetId")),
		Groups: stated(scalars(c.value(r.Properties, "SecurityGroups"), c.securityGroup)),
	}
}

func (c *scenario) accessPoint(id diagnose.Value) diagnose.AccessPoint {
	r := c.declared(id, accessPointType)
	if r == nil {
		return diagnose.AccessPoint{ID: id}
	}
	creation, user := c.get(r.Properties, "RootDirectory", "CreationInfo"), c.get(r.Properties, "PosixUser")
	point := diagnose.AccessPoint{
		ID: id, ARN: id, Exists: diagnose.Yes,
		FileSystem: c.optionalID(c.value(r.Properties, "FileSystemId")),
		Directory:  text(c.value(r.Properties, "RootDirectory", "Path")),
		Creates:    c.has(creation),
		OwnerUID:   number(c.value(creation, "OwnerUid")),
		OwnerGID:   number(c.value(creation, "OwnerGid")),
		Mode:       text(c.value(creation, "Permissions")),
		ForcesUser: c.has(user),
		UID:        number(c.value(user, "Uid")),
		GIDs:       scalars(c.value(user, "SecondaryGids"), number),
	}
	point.GIDs.Items = append(point.GIDs.Items, number(c.value(user, "Gid")))
	// Counting the access points that may exist, not those that do, keeps their conditions out of this volume's scenarios.
	if len(c.links[link{accessTo, point.FileSystem}]) == 1 && c.isPrivate(point.FileSystem) {
		point.Unmade = diagnose.Yes
	}
	return point
}
