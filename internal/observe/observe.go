// Package observe gathers the rules' facts from AWS. It only reads.
package observe

import (
	"context"
	"slices"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/efs"
	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"

	"example.com/cfn-ecs/internal/awserr"
	"example.com/cfn-ecs/internal/diagnose"
)

// API is every call that observing makes.
type API interface {
	ecsAPI
	elbAPI
	efsAPI
	ec2API
	cfnAPI
}

type ecsAPI interface {
	ecs.DescribeServicesAPIClient
	ecs.DescribeTasksAPIClient
	ecs.ListTasksAPIClient
	DescribeTaskDefinition(context.Context, *ecs.DescribeTaskDefinitionInput, ...func(*ecs.Options)) (
		*ecs.DescribeTaskDefinitionOutput, error)
	DescribeContainerInstances(context.Context, *ecs.DescribeContainerInstancesInput, ...func(*ecs.Options)) (
		*ecs.DescribeContainerInstancesOutput, error)
}

type elbAPI interface {
	elb.DescribeListenersAPIClient
	elb.DescribeLoadBalancersAPIClient
	elb.DescribeRulesAPIClient
	elb.DescribeTargetGroupsAPIClient
	elb.DescribeTargetHealthAPIClient
	DescribeTargetGroupAttributes(context.Context, *elb.DescribeTargetGroupAttributesInput, ...func(*elb.Options)) (
		*elb.DescribeTargetGroupAttributesOutput, error)
}

type efsAPI interface {
	efs.DescribeAccessPointsAPIClient
	efs.DescribeFileSystemsAPIClient
	efs.DescribeMountTargetsAPIClient
	DescribeFileSystemPolicy(context.Context, *efs.DescribeFileSystemPolicyInput, ...func(*efs.Options)) (
		*efs.DescribeFileSystemPolicyOutput, error)
	DescribeMountTargetSecurityGroups(context.Context, *efs.DescribeMountTargetSecurityGroupsInput, ...func(*efs.Options)) (
		*efs.DescribeMountTargetSecurityGroupsOutput, error)
}

type ec2API interface {
	ec2.DescribeDhcpOptionsAPIClient
	ec2.DescribeNetworkAclsAPIClient
	ec2.DescribeSecurityGroupsAPIClient
	ec2.DescribeSubnetsAPIClient
	ec2.DescribeVpcsAPIClient
	DescribeVpcAttribute(context.Context, *ec2.DescribeVpcAttributeInput, ...func(*ec2.Options)) (
		*ec2.DescribeVpcAttributeOutput, error)
}

type cfnAPI interface {
	cfn.DescribeStacksAPIClient
	cfn.ListStackResourcesAPIClient
	GetTemplate(context.Context, *cfn.GetTemplateInput, ...func(*cfn.Options)) (*cfn.GetTemplateOutput, error)
}

// Connect returns the API of real AWS.
func Connect(config aws.Config) API {
	return struct {
		ecsAPI
		elbAPI
		efsAPI
		ec2API
		cfnAPI
	}{
		ecs.NewFromConfig(config), elb.NewFromConfig(config), efs.NewFromConfig(config),
		ec2.NewFromConfig(config), cfn.NewFromConfig(config),
	}
}

// Observer looks at AWS for one invocation or one command.
//
// A method that returns diagnose's facts leaves unknown whatever AWS will not tell, and its error is one worth trying
// again; the facts are usable even then. A method that returns the SDK's own types passes every error on.
type Observer struct {
	API API

	// Denied lists the permissions for want of which a fact was left unknown.
	Denied []string
}

// tolerate returns err if it is transient or the credentials are bad. Any other only leaves a fact unknown.
func (o *Observer) tolerate(err error) error {
	if err == nil || awserr.Transient(err) || awserr.KindOf(err) == awserr.BadCredentials {
		return err
	}
	if awserr.KindOf(err) == awserr.Denied && !slices.Contains(o.Denied, awserr.Permission(err)) {
		o.Denied = append(o.Denied, awserr.Permission(err))
	}
	return nil
}

// known is a string that AWS may have left out.
func known[S ~string](text *S) diagnose.Value {
	if text == nil || *text == "" {
		return diagnose.Value{}
	}
	return diagnose.Known(string(*text))
}

// number is a number that AWS may have left out.
func number(n *int32) diagnose.Fact[int] {
	if n == nil {
		return diagnose.Fact[int]{}
	}
	return diagnose.Have(int(*n))
}
