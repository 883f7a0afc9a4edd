package sim

import (
	"cmp"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/efs/types"
)

// maxDNSLag is how long EFS says that a new mount target's name may take to resolve. It is counted from "available"
// here, the later of the two readings, and is never scaled beyond that promise.
const maxDNSLag = 90 * time.Second

// FileSystemSpec describes a file system.
type FileSystemSpec struct {
	ID          string
	Zone        string   // makes it One Zone
	Replica     bool     // a read-only destination of replication
	Policy      string   // JSON; empty for none
	Directories []string // that exist beside "/"
	Failed      bool     // it ends up in the state "error"
}

// MountTargetSpec describes a mount target.
type MountTargetSpec struct {
	FileSystem     string
	Subnet         string
	SecurityGroups []string // default the VPC's default group
}

// AccessPointSpec describes an access point.
type AccessPointSpec struct {
	ID           string
	FileSystem   string
	Path         string // default "/"
	CreationInfo *types.CreationInfo
	PosixUser    *types.PosixUser
}

type lifeCycle struct {
	record
	availableAt, deletingAt instant
}

type fileSystem struct {
	lifeCycle
	spec         FileSystemSpec
	mountTargets []*mountTarget
	accessPoints []*accessPoint
	madeByMounts []string // directories that access points have created
}

type mountTarget struct {
	lifeCycle
	fileSystem *fileSystem
	endpoint   endpoint
	resolvesAt instant
}

type accessPoint struct {
	lifeCycle
	fileSystem *fileSystem
	spec       AccessPointSpec
}

func (a *AWS) newLifeCycle(id string, creation span) lifeCycle {
	return lifeCycle{record: a.newRecord(id), availableAt: a.now + a.draw(creation), deletingAt: never}
}

func (a *AWS) beginDeletion(l *lifeCycle, deletion span) {
	l.deletingAt, l.deleted = a.now, a.now+a.draw(deletion)
}

func (l *lifeCycle) state(asOf instant) types.LifeCycleState {
	switch {
	case l.deletingAt <= asOf:
		return types.LifeCycleStateDeleting
	case l.availableAt <= asOf:
		return types.LifeCycleStateAvailable
	default:
		return types.LifeCycleStateCreating
	}
}

func (l *lifeCycle) available(now instant) bool { return l.state(now) == types.LifeCycleStateAvailable }
func (l *lifeCycle) busy(now instant) bool      { return l.existsAt(now) && !l.available(now) }

func fileSystemNotFound(id string) error {
	return &types.FileSystemNotFound{Message: text("File system '%s' does not exist.", id)}
}

func mountTargetNotFound(id string) error {
	return &types.MountTargetNotFound{Message: text("Mount target '%s' does not exist.", id)}
}

func accessPointNotFound(id string) error {
	return &types.AccessPointNotFound{Message: text("Access point '%s' does not exist.", id)}
}

// CreateFileSystem makes a file system and returns its id. It is Busy for some seconds.
func (a *AWS) CreateFileSystem(spec FileSystemSpec) string {
	return a.fileSystems.add(&fileSystem{lifeCycle: a.newLifeCycle(a.newID(spec.ID, "fs"), fileSystemChange), spec: clone(spec)}).id
}

// ModifyFileSystem changes all but a file system's id and zone.
func (a *AWS) ModifyFileSystem(id string, spec FileSystemSpec) error {
	f, ok := a.fileSystems.get(id)
	if !ok {
		return fileSystemNotFound(id)
	}
	spec.Zone = f.spec.Zone
	f.spec = clone(spec)
	return nil
}

// DeleteFileSystem deletes a file system that has no mount target.
func (a *AWS) DeleteFileSystem(id string) error {
	f, ok := a.fileSystems.get(id)
	if !ok {
		return fileSystemNotFound(id)
	}
	if len(existing(f.mountTargets, a.now)) > 0 {
		return &types.FileSystemInUse{Message: text("File system '%s' has mount targets created in it.", id)}
	}
	a.beginDeletion(&f.lifeCycle, fileSystemChange)
	return nil
}

func (a *AWS) availableFileSystem(id string) (*fileSystem, error) {
	f, ok := a.fileSystems.get(lastSegment(id))
	switch {
	case !ok:
		return nil, fileSystemNotFound(id)
	case !f.available(a.now):
		return nil, &types.IncorrectFileSystemLifeCycleState{Message: text("File system '%s' is not available.", id)}
	}
	return f, nil
}

// CreateMountTarget makes a mount target and returns its id. It is Busy for over a minute, and resolves later still.
func (a *AWS) CreateMountTarget(spec MountTargetSpec) (string, error) {
	f, err := a.availableFileSystem(spec.FileSystem)
	if err != nil {
		return "", err
	}
	subnets, groups, err := a.placement([]string{spec.Subnet}, spec.SecurityGroups)
	if err != nil {
		return "", err
	}
	s := subnets[0]
	if f.spec.Zone != "" && !s.assumed && s.zone != f.spec.Zone {
		return "", &types.AvailabilityZonesMismatch{Message: new("The subnet is not in the file system's Availability Zone.")}
	}
	if slices.ContainsFunc(existing(f.mountTargets, a.now), func(m *mountTarget) bool {
		other := m.endpoint.subnet
		return other == s || !s.assumed && other.zone == s.zone || !sameVPC(other.vpc, s.vpc)
	}) {
		return "", &types.MountTargetConflict{Message: new("mount target already exists in this AZ, or in another VPC")}
	}
	m := &mountTarget{lifeCycle: a.newLifeCycle(a.newID("", "fsmt"), mountTargetCreation), fileSystem: f}
	m.endpoint = a.attach(s, orDefaultGroup(groups, s))
	m.resolvesAt = m.availableAt + min(a.Between(0, maxDNSLag), maxDNSLag)
	f.mountTargets = append(f.mountTargets, m)
	return a.mountTargets.add(m).id, nil
}

// ModifyMountTarget changes a mount target's security groups.
func (a *AWS) ModifyMountTarget(id string, spec MountTargetSpec) error {
	m, ok := a.mountTargets.get(id)
	if !ok {
		return mountTargetNotFound(id)
	}
	s := m.endpoint.subnet
	_, groups, err := a.placement([]string{s.id}, spec.SecurityGroups)
	if err != nil {
		return err
	}
	use(-1, m.endpoint.groups...)
	m.endpoint.groups = orDefaultGroup(groups, s)
	use(1, m.endpoint.groups...)
	return nil
}

// DeleteMountTarget deletes a mount target. It is Busy until it is gone.
func (a *AWS) DeleteMountTarget(id string) error {
	m, ok := a.mountTargets.get(id)
	if !ok {
		return mountTargetNotFound(id)
	}
	a.beginDeletion(&m.lifeCycle, mountTargetDeletion)
	a.After(m.deleted-a.now, m.endpoint.release)
	return nil
}

// CreateAccessPoint makes an access point and returns its id. It is Busy for some seconds.
func (a *AWS) CreateAccessPoint(spec AccessPointSpec) (string, error) {
	f, err := a.availableFileSystem(spec.FileSystem)
	if err != nil {
		return "", err
	}
	spec.Path = cmp.Or(spec.Path, "/")
	p := &accessPoint{lifeCycle: a.newLifeCycle(a.newID(spec.ID, "fsap"), fileSystemChange), fileSystem: f, spec: clone(spec)}
	f.accessPoints = append(f.accessPoints, p)
	return a.accessPoints.add(p).id, nil
}

// DeleteAccessPoint deletes an access point.
func (a *AWS) DeleteAccessPoint(id string) error {
	p, ok := a.accessPoints.get(id)
	if !ok {
		return accessPointNotFound(id)
	}
	a.beginDeletion(&p.lifeCycle, fileSystemChange)
	return nil
}
