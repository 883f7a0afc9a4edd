package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"runtime/debug"
	"time"

	"example.com/cfn-ecs/internal/build"
)

// CloudFormation allows an invocation 60 s, or 30 s for Read and List, and replays one that overruns.
const (
	stepBudget = 45 * time.Second
	readBudget = 22 * time.Second
	logBudget  = 2 * time.Second
	sendMargin = 500 * time.Millisecond
)

// Invoke answers one request. Whatever the payload and whatever a handler does, the answer is a progress event and
// the error is nil.
func (res *Resource) Invoke(ctx context.Context, payload []byte) ([]byte, error) {
	e, err := parseEnvelope(payload)
	log := newLog(res.Log, e)
	r := e.request(res.Schema, res.now(), log.Logger)
	defer r.caller.close()

	answer := res.answer(ctx, r, e, err)

	ctx, cancel := within(ctx, logBudget, sendMargin)
	defer cancel()
	log.ship(ctx)
	return answer, nil
}

func (res *Resource) answer(ctx context.Context, r *Request, e *envelope, err error) (answer []byte) {
	defer func() {
		if cause := recover(); cause != nil {
			r.Log.Error("panic", "cause", fmt.Sprint(cause), "stack", string(debug.Stack()))
			failure := Fail(InternalFailure, "The handler crashed: %v. This is a bug in cfn-ecs %s; "+
				"please report it with the stack trace from the type's log group.", cause, build.Version())
			answer = r.encode(r.failed(failure))
		}
	}()
	if err == nil {
		err = r.load(e)
	}
	if err != nil {
		return r.encode(r.failed(err))
	}

	budget := stepBudget
	if r.Action == Read || r.Action == List {
		budget = readBudget
	}
	ctx, cancel := within(ctx, budget, logBudget+sendMargin)
	defer cancel()
	result, err := res.handle(ctx, r)
	if err != nil {
		result = r.failed(err)
	}
	return r.encode(result)
}

// encode panics on a model that is not JSON. A failure's model came from JSON, so it always encodes.
func (r *Request) encode(result response) []byte {
	data, err := json.Marshal(result)
	if err != nil {
		panic(err)
	}
	r.Log.Info("answered", "status", result.Status, "code", result.ErrorCode, "message", result.Message,
		"delaySeconds", result.CallbackDelaySeconds)
	return data
}

// within limits ctx to budget, ending sooner if need be to leave reserve before the invocation's own deadline.
// With little time left, it reserves at most half.
func within(ctx context.Context, budget, reserve time.Duration) (context.Context, context.CancelFunc) {
	if deadline, ok := ctx.Deadline(); ok {
		left := time.Until(deadline)
		budget = min(budget, left-min(reserve, left/2))
	}
	return context.WithTimeout(ctx, budget)
}
