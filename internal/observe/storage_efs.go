package observe

import (
	"context"
	"encoding/json"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/efs"
	"github.com/aws/aws-sdk-go-v2/service/efs/types"

	"example.com/cfn-ecs/internal/awserr"
	"example.com/cfn-ecs/internal/diagnose"
)

// newFileSystem is the age up to which a file system counts as made by the deployment that is under way.
const newFileSystem = 10 * time.Minute

func (l *storageLook) fileSystem(ctx context.Context, id string) diagnose.FileSystem {
	fs, seen := l.fileSystems[id]
	if !seen {
		fs = l.describeFileSystem(ctx, id)
		l.fileSystems[id] = fs
	}
	return fs
}

func (l *storageLook) describeFileSystem(ctx context.Context, id string) diagnose.FileSystem {
	fs := diagnose.FileSystem{ID: diagnose.Known(bareID(id))}
	if id == "" {
		return fs // EFS would describe every file system
	}
	out, err := l.API.DescribeFileSystems(ctx, &efs.DescribeFileSystemsInput{FileSystemId: &id})
	if l.ok(err) && len(out.FileSystems) > 0 {
		found := out.FileSystems[0]
		fs.Exists, fs.ARN, fs.State = diagnose.Yes, known(found.FileSystemArn), known(&found.LifeCycleState)
		fs.New = diagnose.Is(l.now.Sub(aws.ToTime(found.CreationTime)) < newFileSystem)
		fs.OneZone = diagnose.Is(aws.ToString(found.AvailabilityZoneName) != "")
		fs.Location = diagnose.Subnet{Zone: known(found.AvailabilityZoneName), ZoneID: known(found.AvailabilityZoneId)}
		fs.Replica = diagnose.Is(found.FileSystemProtection != nil &&
			found.FileSystemProtection.ReplicationOverwriteProtection == types.ReplicationOverwriteProtectionReplicating)
	}
	if fs.Exists = fs.Exists.And(existence(id, err)); fs.Exists != diagnose.No {
		fs.Targets, fs.Policy = l.mountTargets(ctx, id, fs.New), l.policy(ctx, id)
	}
	return fs
}

// bareID takes the id out of an ARN.
func bareID(id string) string {
	if !strings.HasPrefix(id, "arn:") {
		return id
	}
	return id[strings.LastIndex(id, "/")+1:]
}

// existence reads the error of a call that describes one thing. An ARN may name another account's, which is hidden.
func existence(id string, err error) diagnose.Truth {
	switch kind := awserr.KindOf(err); {
	case err == nil:
		return diagnose.Yes
	case kind == awserr.Missing && bareID(id) == id:
		return diagnose.No
	}
	return diagnose.Maybe
}

func (l *storageLook) mountTargets(ctx context.Context, fileSystemID string, isNew diagnose.Truth) diagnose.List[diagnose.MountTarget] {
	var targets []diagnose.MountTarget
	var subnetIDs []string
	pages := efs.NewDescribeMountTargetsPaginator(l.API, &efs.DescribeMountTargetsInput{FileSystemId: &fileSystemID})
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if !l.ok(err) {
			// A file system that is too new to show in every call has no mount target yet.
			tooNew := isNew == diagnose.Yes && len(targets) == 0 && awserr.Code(err) == "FileSystemNotFound"
			return diagnose.List[diagnose.MountTarget]{Items: targets, Complete: tooNew}
		}
		for _, m := range page.MountTargets {
			switch m.LifeCycleState {
			case types.LifeCycleStateDeleting, types.LifeCycleStateDeleted, types.LifeCycleStateError:
				continue
			default:
			}
			subnetIDs = append(subnetIDs, aws.ToString(m.SubnetId))
			targets = append(targets, l.mountTarget(ctx, m))
		}
	}

	// An egress rule may name a subnet's addresses, which only EC2 knows.
	subnets, err := l.Subnets(ctx, subnetIDs)
	l.ok(err)
	for i, subnet := range subnets.Items {
		targets[i].Subnet.CIDR = subnet.CIDR
	}
	return diagnose.All(targets...)
}

func (l *storageLook) mountTarget(ctx context.Context, m types.MountTargetDescription) diagnose.MountTarget {
	target := diagnose.MountTarget{
		ID:       known(m.MountTargetId),
		Creating: m.LifeCycleState == types.LifeCycleStateCreating,
		Subnet: diagnose.Subnet{
			ID: known(m.SubnetId), VPC: known(m.VpcId), Zone: known(m.AvailabilityZoneName), ZoneID: known(m.AvailabilityZoneId),
		},
	}
	l.overIPv6[target.ID] = aws.ToString(m.Ipv6Address) != ""
	if target.Creating {
		return target // it may have no network interface yet, and so no groups
	}
	out, err := l.API.DescribeMountTargetSecurityGroups(ctx, &efs.DescribeMountTargetSecurityGroupsInput{MountTargetId: m.MountTargetId})
	if l.ok(err) {
		target.Groups = l.groups(ctx, out.SecurityGroups)
	}
	return target
}

// groups remembers what it has described, since a file system's mount targets mostly share their groups.
func (l *storageLook) groups(ctx context.Context, ids []string) diagnose.List[diagnose.SecurityGroup] {
	key := strings.Join(ids, " ")
	groups, seen := l.groupLists[key]
	if !seen {
		var err error
		groups, err = l.SecurityGroups(ctx, ids)
		l.ok(err)
		l.groupLists[key] = groups
	}
	return groups
}

func (l *storageLook) policy(ctx context.Context, fileSystemID string) any {
	out, err := l.API.DescribeFileSystemPolicy(ctx, &efs.DescribeFileSystemPolicyInput{FileSystemId: &fileSystemID})
	if awserr.Code(err) == "PolicyNotFound" {
		return diagnose.NoPolicy{}
	}
	var document any
	if !l.ok(err) || json.Unmarshal([]byte(aws.ToString(out.Policy)), &document) != nil {
		return nil
	}
	return document
}

func (l *storageLook) accessPoint(ctx context.Context, id string) diagnose.AccessPoint {
	point := diagnose.AccessPoint{ID: diagnose.Known(bareID(id))}
	out, err := l.API.DescribeAccessPoints(ctx, &efs.DescribeAccessPointsInput{AccessPointId: &id})
	if !l.ok(err) || len(out.AccessPoints) == 0 {
		point.Exists = diagnose.Maybe.And(existence(id, err))
		return point
	}
	found := out.AccessPoints[0]
	point.Exists, point.ARN, point.State = diagnose.Yes, known(found.AccessPointArn), known(&found.LifeCycleState)
	point.FileSystem = known(found.FileSystemId)

	point.Directory, point.Creates = diagnose.Known(""), diagnose.No
	if root := found.RootDirectory; root != nil {
		point.Directory = diagnose.Known(aws.ToString(root.Path))
		if info := root.CreationInfo; info != nil {
			point.Creates, point.Mode = diagnose.Yes, known(info.Permissions)
			point.OwnerUID, point.OwnerGID = posixID(info.OwnerUid), posixID(info.OwnerGid)
		}
	}
	point.ForcesUser = diagnose.Is(found.PosixUser != nil)
	if user := found.PosixUser; user != nil {
		point.UID, point.GIDs = posixID(user.Uid), diagnose.All(posixID(user.Gid))
		for _, gid := range user.SecondaryGids {
			point.GIDs.Items = append(point.GIDs.Items, posixID(&gid))
		}
	}
	return point
}

func posixID(id *int64) diagnose.Fact[int] {
	return diagnose.Fact[int]{Value: int(aws.ToInt64(id)), Known: id != nil}
}
