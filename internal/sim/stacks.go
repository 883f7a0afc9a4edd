package sim

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/aws/aws-sdk-go-v2/aws"
	cfn "github.com/aws/aws-sdk-go-v2/service/cloudformation"
	"github.com/aws/aws-sdk-go-v2/service/cloudformation/types"
)

// StackSpec is what CloudFormation reports about a stack. The simulator only keeps the record; callers fill it.
type StackSpec struct {
	ID         string // made up if empty
	Name       string
	Status     types.StackStatus
	Template   string
	Parameters map[string]string
}

// StackResource is what CloudFormation reports about a resource in a stack.
type StackResource struct {
	LogicalID  string
	Type       string
	PhysicalID string
	Status     types.ResourceStatus
	Reason     string
}

type stack struct {
	spec             StackSpec
	created, updated instant
	resources        []stackResource // by logical id
}

type stackResource struct {
	StackResource
	updated instant
}

// PutStack records a stack, or changes the one with that id or name and keeps its resources. It returns the id.
func (a *AWS) PutStack(spec StackSpec) string {
	s := a.stacks[cmp.Or(spec.ID, spec.Name)]
	if s == nil {
		spec.ID = cmp.Or(spec.ID, a.arn("cloudformation", "stack/"+spec.Name+"/"+a.hex()))
		s = &stack{spec: spec, created: a.now, updated: never}
		a.stacks[spec.ID], a.stacks[cmp.Or(spec.Name, spec.ID)] = s, s
	}
	s.spec.Template, s.spec.Parameters = toASCII(spec.Template), maps.Clone(spec.Parameters)
	a.SetStackStatus(s.spec.ID, spec.Status)
	return s.spec.ID
}

// toASCII is a template as CloudFormation gives it back.
func toASCII(text string) string {
	return strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII {
			return '?'
		}
		return r
	}, text)
}

// SetStackStatus changes the status of a stack that PutStack has recorded.
func (a *AWS) SetStackStatus(stackID string, status types.StackStatus) {
	s := a.stacks[stackID]
	if status == types.StackStatusUpdateInProgress {
		s.updated = a.now
	}
	s.spec.Status = status
}

// PutStackResource records a resource's status in a recorded stack, as of now.
func (a *AWS) PutStackResource(stackID string, r StackResource) {
	s := a.stacks[stackID]
	if i, found := s.find(r.LogicalID); found {
		s.resources[i] = stackResource{r, a.now}
	} else {
		s.resources = slices.Insert(s.resources, i, stackResource{r, a.now})
	}
}

// RemoveStackResource takes a resource off a recorded stack's list.
func (a *AWS) RemoveStackResource(stackID, logicalID string) {
	s := a.stacks[stackID]
	if i, found := s.find(logicalID); found {
		s.resources = slices.Delete(s.resources, i, i+1)
	}
}

func (s *stack) find(logicalID string) (int, bool) {
	return slices.BinarySearchFunc(s.resources, logicalID, func(r stackResource, id string) int { return cmp.Compare(r.LogicalID, id) })
}

// serveStack answers a call about one stack.
func serveStack[Out any](
	ctx context.Context, a *AWS, operation string, input any, name *string, answer func(*stack) (*Out, error),
) (*Out, error) {
	r := request{action: "cloudformation:" + operation, input: input, limit: limitCloudFormation}
	return serve(ctx, a, r, func(instant) (*Out, error) {
		s := a.stacks[aws.ToString(name)]
		if s == nil {
			return nil, validationError("Stack with id %s does not exist", aws.ToString(name))
		}
		return answer(s)
	})
}

// DescribeStacks is CloudFormation's call, for one stack.
func (a *AWS) DescribeStacks(
	ctx context.Context, in *cfn.DescribeStacksInput, _ ...func(*cfn.Options),
) (*cfn.DescribeStacksOutput, error) {
	return serveStack(ctx, a, "DescribeStacks", in, in.StackName, func(s *stack) (*cfn.DescribeStacksOutput, error) {
		return &cfn.DescribeStacksOutput{Stacks: []types.Stack{{
			StackId: new(s.spec.ID), StackName: new(s.spec.Name), StackStatus: s.spec.Status,
			CreationTime: new(a.time(s.created)), LastUpdatedTime: a.timeIfPast(s.updated, a.now),
			Parameters: convert(slices.Sorted(maps.Keys(s.spec.Parameters)), func(key string) types.Parameter {
				return types.Parameter{ParameterKey: &key, ParameterValue: new(s.spec.Parameters[key])}
			}),
		}}}, nil
	})
}

// ListStackResources is CloudFormation's call.
func (a *AWS) ListStackResources(
	ctx context.Context, in *cfn.ListStackResourcesInput, _ ...func(*cfn.Options),
) (*cfn.ListStackResourcesOutput, error) {
	return serveStack(ctx, a, "ListStackResources", in, in.StackName, func(s *stack) (*cfn.ListStackResourcesOutput, error) {
		resources, next, ok := page(a, s.resources, in.NextToken, nil, pageLimits{100, 100})
		if !ok {
			return nil, validationError(badPage)
		}
		summaries := convert(resources, func(r stackResource) types.StackResourceSummary {
			return types.StackResourceSummary{
				LogicalResourceId: &r.LogicalID, ResourceType: &r.Type, PhysicalResourceId: optional(r.PhysicalID),
				ResourceStatus: r.Status, ResourceStatusReason: optional(r.Reason), LastUpdatedTimestamp: new(a.time(r.updated)),
			}
		})
		return &cfn.ListStackResourcesOutput{StackResourceSummaries: summaries, NextToken: next}, nil
	})
}

// GetTemplate is CloudFormation's call.
func (a *AWS) GetTemplate(ctx context.Context, in *cfn.GetTemplateInput, _ ...func(*cfn.Options)) (*cfn.GetTemplateOutput, error) {
	return serveStack(ctx, a, "GetTemplate", in, in.StackName, func(s *stack) (*cfn.GetTemplateOutput, error) {
		return &cfn.GetTemplateOutput{TemplateBody: new(s.spec.Template)}, nil
	})
}
