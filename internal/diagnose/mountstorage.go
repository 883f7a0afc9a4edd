package diagnose

import "strconv"

// The rules on a file system and its access point.
const (
	RuleEFSFileSystem  = "efs-file-system"
	RuleEFSAccessPoint = "efs-access-point"
	RuleEFSDirectory   = "efs-directory"
	RuleEFSReadOnly    = "efs-read-only"
	RuleEFSOwnership   = "efs-ownership"
)

const (
	fileSystemProperty  = "FilesystemId"
	accessPointProperty = "AuthorizationConfig.AccessPointId"
)

func doomed(state Value) Truth {
	return state.Is("deleting").Or(state.Is("deleted")).Or(state.Is("error"))
}

func (v volumeCheck) fileSystem() {
	fs := v.FileSystem
	say := func(format string, args ...any) note {
		return v.note(RuleEFSFileSystem, fileSystemProperty, format, args...)
	}
	switch {
	case fs.Exists == No:
		say("File system %s of volume %s does not exist in this account and Region.", fs.ID, v.volume.Name).
			fix("Correct FilesystemId. If it is in another account, which cannot be seen from here, " +
				"opt out with MountCheck Mode: Skip.").absent()
	case doomed(fs.State) == Yes:
		say("File system %s is in state %s.", fs.ID, fs.State).fix("Use another file system, or restore this one from a backup.").fails(Yes)
	case fs.State.Is("creating") == Yes:
		say("File system %s is still being created.", fs.ID).waits()
	case fs.Exists == Yes:
		say("File system %s exists.", fs.ID).pass()
	default:
		say("File system %s cannot be seen from here.", fs.ID).unchecked()
	}
}

func (v volumeCheck) accessPoint() {
	point := v.AccessPoint
	say := func(format string, args ...any) note {
		return v.note(RuleEFSAccessPoint, accessPointProperty, format, args...)
	}
	switch belongs := point.FileSystem.Same(v.FileSystem.ID); {
	case given(point.ID) == No:
		return
	case point.Exists == No && v.FileSystem.Exists == Yes: // beside an unseen file system, it may be in another account
		say("Access point %s of volume %s does not exist.", point.ID, v.volume.Name).
			fix("Give the id of an access point of file system %s.", v.FileSystem.ID).absent()
		return
	case belongs == No:
		say("Access point %s belongs to file system %s, but volume %s names %s.",
			point.ID, point.FileSystem, v.volume.Name, v.FileSystem.ID).fix("Correct FilesystemId or AccessPointId.").fails(Yes)
	case doomed(point.State) == Yes:
		say("Access point %s is in state %s.", point.ID, point.State).fix("Use another access point.").fails(Yes)
	case point.State.Is("creating") == Yes:
		say("Access point %s is still being created.", point.ID).waits()
	case belongs == Yes:
		say("Access point %s belongs to file system %s.", point.ID, v.FileSystem.ID).pass()
	default:
		say("Access point %s cannot be seen from here.", point.ID).unchecked()
	}
	v.accessPointDirectory()
}

func (v volumeCheck) accessPointDirectory() {
	point := v.AccessPoint
	switch {
	case isRoot(point.Directory) != No:
	case point.Creates == No:
		v.note(RuleEFSDirectory, accessPointProperty, "Access point %s has no CreationInfo, so nothing creates its directory %s. %s",
			point.ID, point.Directory, v.ifDirectoryIsMissing()).
			fix("Give the access point's RootDirectory a CreationInfo with OwnerUid, OwnerGid and Permissions.").warn()
	case point.Creates.And(point.ForcesUser) == Yes && point.mayEnter() == No:
		v.note(RuleEFSDirectory, accessPointProperty, "Access point %s creates %s for owner %s:%s with mode %s, "+
			"which its own user %s may not enter.", point.ID, point.Directory, point.OwnerUID, point.OwnerGID, point.Mode, point.UID).
			fix("Make OwnerUid match PosixUser, and give Permissions an execute bit, as in 755.").fails(point.Unmade)
	}
}

// mayEnter says whether the access point's user has the execute bit on a directory made from its CreationInfo.
func (a AccessPoint) mayEnter() Truth {
	text, _ := a.Mode.Text()
	mode, err := strconv.ParseUint(text, 8, 16)
	if err != nil || !a.UID.Known {
		return Maybe
	}
	owner := equal(a.UID, a.OwnerUID)
	member := a.GIDs.Any(func(gid Fact[int]) Truth { return equal(gid, a.OwnerGID) })
	return Is(a.UID.Value == 0).
		Or(owner.And(Is(mode&0o100 != 0))).
		Or(owner.Not().And(member).And(Is(mode&0o010 != 0))).
		Or(owner.Not().And(member.Not()).And(Is(mode&0o001 != 0)))
}

func equal(a, b Fact[int]) Truth {
	if !a.Known || !b.Known {
		return Maybe
	}
	return Is(a == b)
}

// rootDirectory can only warn, since no call lists a file system's directories.
func (v volumeCheck) rootDirectory() {
	if isRoot(v.RootDirectory) == No && given(v.AccessPoint.ID) == No {
		v.note(RuleEFSDirectory, "RootDirectory", "Volume %s mounts RootDirectory %s, which ECS does not create. %s",
			v.volume.Name, v.RootDirectory, v.ifDirectoryIsMissing()).
			fix("Use an access point with that Path and a CreationInfo in place of RootDirectory.").warn()
	}
}

func (v volumeCheck) ifDirectoryIsMissing() string {
	if v.FileSystem.New == Yes {
		return "File system " + v.FileSystem.ID.String() + " is new, so the directory is probably missing and the mount will fail."
	}
	return "The mount fails unless the directory is already there."
}

// writes finds mounts that succeed, but leave the container unable to use them as it means to.
func (v volumeCheck) writes() {
	if v.check.uses(v.volume, func(m MountPoint) Truth { return m.ReadOnly.Not() }) != Yes || v.permits(clientMount) == No {
		return
	}
	fs, point, name := v.FileSystem, v.AccessPoint, v.volume.Name
	fargate := v.check.Compatibilities.Any(func(launchType Value) Truth { return launchType.Is("FARGATE") })
	switch {
	case fs.Replica == Yes:
		v.note(RuleEFSReadOnly, fileSystemProperty, "File system %s is a read-only replica, so writes to volume %s will fail.", fs.ID, name).
			fix("Use the replication's source, or mark the mount points ReadOnly.").warn()
	case v.permits(clientWrite) == No:
		v.note(RuleEFSReadOnly, fileSystemProperty, "The policy of file system %s does not allow %s, so writes to volume %s will fail.",
			fs.ID, clientWrite, name).fix("Allow it, or mark the mount points ReadOnly.").warn()
	case point.ForcesUser == Yes && equal(point.UID, Have(0)) == No:
		if fargate == No {
			v.note(RuleEFSOwnership, accessPointProperty, "Access point %s acts as user %s. On EC2, a container does not start if "+
				"its image has the mounted directory under another owner.", point.ID, point.UID).
				fix("Give that directory to user %s in the image, or mount at a path that the image lacks.", point.UID).warn()
		}
	case v.permits(clientRootAccess) == No:
		v.note(RuleEFSOwnership, fileSystemProperty, "The policy of file system %s does not allow %s, so root in a container "+
			"cannot change owners on volume %s, or write where only root may.", fs.ID, clientRootAccess, name).
			fix("Allow it, or mount through an access point whose PosixUser owns the directory.").warn()
	}
}
