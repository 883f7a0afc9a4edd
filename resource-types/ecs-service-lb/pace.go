package servicelb

import (
	"context"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"

	"example.com/cfn-ecs/internal/observe"
)

// Polling is slow while nothing can be ready, and quick near the end.
const (
	quickPace = 2 * time.Second
	slowPace  = 15 * time.Second
)

// easing is quick at first and slows as a wait drags on, adding about a tenth to its length.
func easing(waited time.Duration) time.Duration { return min(max(waited/10, quickPace), slowPace) }

func (c *change) associationPace() time.Duration {
	return min(easing(c.age()), c.associationTimeout()-c.age())
}

func (c *change) healthPace() time.Duration { return easing(c.request.Now.Sub(c.Following)) }

// deploymentPace says what the deployment is doing, and when to look again.
func (c *change) deploymentPace(ctx context.Context) (string, time.Duration) {
	primary := observe.Primary(c.service)
	if primary.RunningCount < c.service.DesiredCount {
		return "new tasks are starting", slowPace
	}
	if left, ok := c.drainTimeLeft(ctx); ok && left > 0 {
		return "old tasks are draining", min(left, 4*slowPace)
	}
	return "new tasks are taking over", quickPace
}

func (c *change) drainingPace(ctx context.Context) time.Duration {
	left, _ := c.drainTimeLeft(ctx)
	return min(max(left, quickPace), 4*slowPace)
}

// drainTimeLeft says how long the tasks that ECS last began to drain must still wait.
func (c *change) drainTimeLeft(ctx context.Context) (time.Duration, bool) {
	for _, event := range observe.Events(c.service, c.Created) {
		if strings.Contains(aws.ToString(event.Message), "has begun draining connections") {
			delay, err := c.longestDelay(ctx, c.previous.groups())
			return aws.ToTime(event.CreatedAt).Add(delay).Sub(c.request.Now), err == nil
		}
	}
	return 0, false
}

// longestDelay returns the longest deregistration delay of the groups. It asks once for each in an operation.
func (c *change) longestDelay(ctx context.Context, groups []string) (time.Duration, error) {
	longest := 0
	for _, arn := range groups {
		if _, asked := c.Drain[arn]; !asked {
			delay, err := c.see.DeregistrationDelay(ctx, arn)
			if err != nil {
				return 0, err
			}
			if c.Drain == nil {
				c.Drain = map[string]int{}
			}
			c.Drain[arn] = int(delay.Seconds())
		}
		longest = max(longest, c.Drain[arn])
	}
	return time.Duration(longest) * time.Second, nil
}
