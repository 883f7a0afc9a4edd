package taskdef

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"example.com/cfn-ecs/internal/awserr"
	"example.com/cfn-ecs/internal/provider"
)

// revision is a revision in any state. The zero revision is one that ECS does not know.
type revision struct {
	types.TaskDefinition
	tags tags
}

func (r revision) exists() bool { return r.TaskDefinitionArn != nil }
func (r revision) active() bool { return r.exists() && r.Status == types.TaskDefinitionStatusActive }

// describe takes an ARN, family:number, or a family for its newest active revision.
func (c call) describe(ctx context.Context, name string) (revision, error) {
	out, err := c.api.DescribeTaskDefinition(ctx, &ecs.DescribeTaskDefinitionInput{
		TaskDefinition: &name, Include: []types.TaskDefinitionField{types.TaskDefinitionFieldTags},
	})
	switch {
	case unknownToECS(err):
		return revision{}, nil
	case err != nil || out.TaskDefinition == nil:
		return revision{}, err
	}
	return revision{*out.TaskDefinition, tagsOf(out.Tags)}, nil
}

// unknownToECS reads the error of a call that takes only a revision's name. ECS has no code for a missing one.
func unknownToECS(err error) bool {
	kind := awserr.KindOf(err)
	return kind == awserr.Invalid || kind == awserr.Missing
}

// own describes the resource's revision. It refuses anything but a revision's ARN, since ECS would take a family for
// whichever revision is newest.
func (c call) own(ctx context.Context) (revision, error) {
	if ok, _ := regexp.MatchString(`^arn:[^/]+:task-definition/[\w-]+:\d+$`, c.arn()); !ok {
		return revision{}, provider.Fail(provider.NotFound, "%.300q is not the ARN of a revision. "+
			"Give it in full: arn:aws:ecs:REGION:ACCOUNT:task-definition/FAMILY:NUMBER.", c.arn())
	}
	return c.describe(ctx, c.arn())
}

func (c call) gone() error {
	return provider.Fail(provider.NotFound, "Task definition %s has been deregistered, or never existed. "+
		"To register a new revision, change any property but Tags and MountCheck.", c.arn())
}

// Delete deregisters the revision. Tasks and services that use it carry on.
func (h handlers) Delete(ctx context.Context, r *provider.Request, p *progress) (provider.Event, error) {
	c := h.begin(r)
	found, err := c.own(ctx)
	switch {
	case err != nil:
		return provider.Event{}, err
	case found.exists() && !found.active() && p.Deregistering:
		return provider.Done(nil), nil
	case found.exists() && !found.active():
		return provider.Event{}, c.gone()
	}

	// Create may have been abandoned before it swept.
	if p.Sweep.Family == "" {
		p.Sweep = sweepBelow(found, found.tags[markKey], twinDepth)
	}
	if err := c.removeTwins(ctx, &p.Sweep); err != nil {
		return provider.Event{}, err
	}

	// A revision that ECS did not describe may only be too new to show, so it is deregistered all the same.
	retried := p.Deregistering
	p.Deregistering = true
	err = c.deregister(ctx, c.arn())
	switch {
	case unknownToECS(err) && retried:
		err = nil
	case unknownToECS(err) && !found.exists():
		err = c.gone()
	}
	return provider.Done(nil), err
}

func (c call) deregister(ctx context.Context, arn string) error {
	_, err := c.api.DeregisterTaskDefinition(ctx, &ecs.DeregisterTaskDefinitionInput{TaskDefinition: &arn})
	return err
}

// A twin is an earlier revision with our mark, left by an attempt whose outcome was lost. These bound the search
// for twins, however many revisions the family has.
const (
	twinDepth = 200
	twinAge   = 15 * time.Minute
	// missingCost is what a deleted revision, which has no date to stop at, takes from the depth.
	missingCost = 20
)

// sweep walks down a family's revision numbers in search of a mark. It can stop at any point and go on later.
//
// It never looks upward, where a pipeline may have registered a copy of our revision, tags and all.
type sweep struct {
	Family string    `json:"family"`
	Mark   string    `json:"mark"`
	Next   int32     `json:"next"`
	Left   int       `json:"left"`
	Since  time.Time `json:"since"` // an older revision ends the walk
}

func sweepBelow(start revision, mark string, depth int) sweep {
	s := sweep{Family: aws.ToString(start.Family), Mark: mark, Next: start.Revision - 1, Left: depth}
	if start.RegisteredAt != nil {
		s.Since = start.RegisteredAt.Add(-twinAge)
	}
	return s
}

// nextMarked moves on to the next active revision with the mark, and stays there. At the end it returns the zero revision.
func (c call) nextMarked(ctx context.Context, s *sweep) (revision, error) {
	for ; s.Mark != "" && s.Next > 0 && s.Left > 0; s.Next, s.Left = s.Next-1, s.Left-1 {
		r, err := c.describe(ctx, fmt.Sprintf("%s:%d", s.Family, s.Next))
		switch {
		case err != nil:
			return revision{}, err
		case r.marked(s.Mark):
			return r, nil
		case !r.exists():
			s.Left -= missingCost
		case r.RegisteredAt != nil && r.RegisteredAt.Before(s.Since):
			s.Left = 0
		}
	}
	return revision{}, nil
}

func (r revision) marked(mark string) bool {
	return mark != "" && r.active() && r.tags[markKey] == mark
}

// removeTwins finishes a sweep. Only call it once CloudFormation holds the identifier: until then, an invocation
// cannot know that its own revision is the one to keep.
func (c call) removeTwins(ctx context.Context, s *sweep) error {
	for {
		twin, err := c.nextMarked(ctx, s)
		if err != nil || !twin.exists() {
			return err
		}
		arn := *twin.TaskDefinitionArn
		switch err := c.deregister(ctx, arn); {
		case awserr.Transient(err):
			return err
		case err != nil:
			c.Log.Warn("a spare revision is left; deregister it", "revision", arn, "cause", awserr.Message(err))
		default:
			c.Log.Info("deregistered a spare revision", "revision", arn)
		}
		s.Next--
	}
}

// shortName is a revision's family:number.
func shortName(arn string) string { return arn[strings.LastIndex(arn, "/")+1:] }
