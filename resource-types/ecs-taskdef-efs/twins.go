package taskdef

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"example.com/cfn-ecs/internal/awserr"
	"example.com/cfn-ecs/internal/provider"
)

// A twin is an earlier revision with our mark, left by an attempt whose outcome was lost. These bound the search
// for twins, however many revisions the family has.
const (
	twinDepth = 200
	twinAge   = 15 * time.Minute
	// missingCost is what a deleted revision, which has no date to stop at, takes from the depth.
	missingCost = 20
)

var errTooSoon = errors.New("a revision may be too new to show")

// sweep walks down a family's revision numbers in search of a mark. It can stop at any point and go on later.
//
// It never looks upward, where a pipeline may have registered a copy of our revision, tags and all.
type sweep struct {
	Family string    `json:"family"`
	Mark   string    `json:"mark"`
	Next   int32     `json:"next"`
	Left   int       `json:"left"`
	Since  time.Time `json:"since"` // an older revision ends the walk
	Shown  time.Time `json:"shown"` // until then, a missing revision may only be too new to show
}

func sweepBelow(start revision, mark string) sweep {
	s := sweep{Family: aws.ToString(start.Family), Mark: mark, Next: start.Revision - 1, Left: twinDepth}
	if start.RegisteredAt != nil {
		s.Since, s.Shown = start.RegisteredAt.Add(-twinAge), start.RegisteredAt.Add(showsAfter)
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
		case r.RegisteredAt != nil && r.RegisteredAt.Before(s.Since):
			s.Left = 0 // even with the mark: then ours is an imported copy of it
		case r.marked(s.Mark):
			return r, nil
		case !r.exists() && c.Now.Before(s.Shown):
			return revision{}, errTooSoon
		case !r.exists():
			s.Left -= missingCost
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

// sweepLater answers an error of removeTwins.
func sweepLater(err error) (provider.Event, error) {
	if errors.Is(err, errTooSoon) {
		return provider.Again(showsAfter, "Looking for a spare revision left by an earlier attempt."), nil
	}
	return provider.Event{}, err
}
