package provider_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/cfn-ecs/internal/provider"
	"example.com/cfn-ecs/internal/provider/caller"
)

// Each sibling needs six calls in a row, as for reading a stack of 500 resources, from a limit of two calls a second.
func TestThrottledSiblingsAllGetThrough(t *testing.T) {
	const siblings, callsNeeded, burst, perSecond = 100, 6, 10, 2
	tokens := burst
	k := &kettle{step: func(_ context.Context, r *provider.Request, _ *state) (provider.Event, error) {
		r.Claim(provider.Model{"Id": "k1"})
		r.Deadline = r.Started.Add(30 * time.Minute)
		if tokens < callsNeeded {
			tokens = 0
			return provider.Event{}, awsError("ThrottlingException", "Rate exceeded")
		}
		tokens -= callsNeeded
		return provider.Done(r.Desired), nil
	}}
	due := map[time.Time][]*caller.Operation{}
	for i := range siblings {
		op := k.operation("CREATE", litre)
		op.Token = fmt.Sprint("token-", i)
		due[k.now] = append(due[k.now], op)
	}
	for ; len(due) > 0; k.now, tokens = k.now.Add(time.Second), min(tokens+perSecond, burst) {
		for _, op := range due[k.now] {
			answer, err := op.Invoke(t.Context())
			require.NoError(t, err)
			require.NotEqual(t, caller.Failed, answer.Status, answer.Message)
			if op.Accept(answer); answer.Status == caller.InProgress {
				next := k.now.Add(answer.Delay())
				due[next] = append(due[next], op)
			}
		}
		delete(due, k.now)
	}
}
