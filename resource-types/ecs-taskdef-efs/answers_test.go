package taskdef

import (
	"context"
	"strconv"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"
	"github.com/aws/aws-sdk-go-v2/service/efs"
	"github.com/stretchr/testify/assert"

	"example.com/cfn-ecs/internal/provider"
	"example.com/cfn-ecs/internal/provider/providertest"
	"example.com/cfn-ecs/internal/sim"
)

// rareAWS gives answers that the SDK's documents allow, and that the simulator never gives.
type rareAWS struct {
	*sim.AWS
	emptyRegistration, emptyEFS, ipv6, oneACLToAPage bool
}

func (w *world) answering(rare rareAWS) {
	rare.AWS = w.AWS
	w.resource = New(&rare)
	w.resource.Log = &w.log
	w.Driver = providertest.New(w.t, w.AWS, w.resource)
}

func (a *rareAWS) RegisterTaskDefinition(
	ctx context.Context, in *ecs.RegisterTaskDefinitionInput, _ ...func(*ecs.Options),
) (*ecs.RegisterTaskDefinitionOutput, error) {
	out, err := a.AWS.RegisterTaskDefinition(ctx, in)
	if a.emptyRegistration {
		out = &ecs.RegisterTaskDefinitionOutput{}
	}
	return out, err
}

func (a *rareAWS) DescribeFileSystems(
	ctx context.Context, in *efs.DescribeFileSystemsInput, _ ...func(*efs.Options),
) (*efs.DescribeFileSystemsOutput, error) {
	if a.emptyEFS {
		return &efs.DescribeFileSystemsOutput{}, nil
	}
	return a.AWS.DescribeFileSystems(ctx, in)
}

func (a *rareAWS) DescribeMountTargets(
	ctx context.Context, in *efs.DescribeMountTargetsInput, _ ...func(*efs.Options),
) (*efs.DescribeMountTargetsOutput, error) {
	out, err := a.AWS.DescribeMountTargets(ctx, in)
	if err == nil && a.ipv6 {
		for i := range out.MountTargets {
			out.MountTargets[i].Ipv6Address = new("2001:db8::1")
		}
	}
	return out, err
}

func (a *rareAWS) DescribeNetworkAcls(
	ctx context.Context, in *ec2.DescribeNetworkAclsInput, _ ...func(*ec2.Options),
) (*ec2.DescribeNetworkAclsOutput, error) {
	out, err := a.AWS.DescribeNetworkAcls(ctx, &ec2.DescribeNetworkAclsInput{Filters: in.Filters})
	if err == nil && a.oneACLToAPage {
		i, _ := strconv.Atoi(aws.ToString(in.NextToken))
		if i+1 < len(out.NetworkAcls) {
			out.NextToken = new(strconv.Itoa(i + 1))
		}
		out.NetworkAcls = out.NetworkAcls[i : i+1]
	}
	return out, err
}

func TestAnEmptyAnswerToRegisterIsALostOne(t *testing.T) {
	w := newWorld(t, sim.Config{})
	w.answering(rareAWS{emptyRegistration: true})
	arn := w.create(plain())
	assert.Equal(t, []string{arn}, w.ActiveRevisions(""))
}

func TestAnEmptyAnswerFromEFSProvesNothing(t *testing.T) {
	w := newWorld(t, sim.Config{})
	w.answering(rareAWS{emptyEFS: true})
	w.create(w.mounting("FilesystemId: " + w.settledFileSystem(sim.FileSystemSpec{})))
	assert.Contains(t, w.log.String(), "cannot be seen from here")
}

func TestAnACLThatBlocksIPv4(t *testing.T) {
	create := func(rare rareAWS) (*world, providertest.Result) {
		w := newWorld(t, sim.Config{})
		w.answering(rare)
		fs := w.newFileSystem(sim.FileSystemSpec{})
		blocked := sim.SubnetSpec{VPC: w.vpc, Zone: "us-east-1b", CIDR: "10.0.9.0/24", BlockedPorts: []int32{2049}}
		w.addTargets(fs, w.subnets[0], must(w.CreateSubnet(blocked)))
		w.Advance(time.Hour)
		return w, w.Do(provider.Create, w.mounting("FilesystemId: "+fs, "TimeoutSeconds: 0"))
	}
	t.Run("is found on a later page", func(*testing.T) {
		w, result := create(rareAWS{oneACLToAPage: true})
		w.failed(result, provider.NotStabilized, "blocks TCP 2049")
	})
	t.Run("does not fail a mount that may use IPv6", func(t *testing.T) {
		w, result := create(rareAWS{ipv6: true})
		w.succeeded(result)
		assert.Contains(t, w.log.String(), "Whether a network ACL blocks")
	})
}

func TestAClientExceptionForWantOfPermissionIsNotAMissingRevision(t *testing.T) {
	w := newWorld(t, sim.Config{})
	arn := w.create(plain())
	for _, action := range []provider.Action{provider.Read, provider.Update, provider.Delete} {
		w.failNext(describe, &types.ClientException{Message: new("You do not have permission to use this resource.")})
		w.failed(w.Do(action, only(arn)), provider.InvalidRequest, "do not have permission")
	}
}
