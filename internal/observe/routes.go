package observe

import (
	"context"
	"errors"

	elb "github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2"
	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"

	"example.com/cfn-ecs/internal/diagnose"
)

// maxRoutes bounds the calls for one diagnosis. The likely culprit is among the routes that changed last.
const maxRoutes = 8

// Routes describes the stack's most recently changed listeners and rules, in that order. The list is never complete,
// since anyone may add a rule.
func (o *Observer) Routes(ctx context.Context, stack Stack) (routes diagnose.List[diagnose.Route], err error) {
	looked := 0
	for _, r := range stack {
		if r.PhysicalID == "" || looked == maxRoutes {
			continue
		}
		var describe func(context.Context, string) ([]types.Action, error)
		isListener := r.Type == "AWS::ElasticLoadBalancingV2::Listener"
		switch {
		case isListener:
			describe = o.defaultActions
		case r.Type == "AWS::ElasticLoadBalancingV2::ListenerRule":
			describe = o.ruleActions
		default:
			continue
		}
		looked++
		actions, lookErr := describe(ctx, r.PhysicalID)
		err = errors.Join(err, o.tolerate(lookErr))
		if len(actions) > 0 {
			routes.Items = append(routes.Items, route(r.PhysicalID, isListener, actions))
		}
	}
	return routes, err
}

func (o *Observer) defaultActions(ctx context.Context, arn string) ([]types.Action, error) {
	out, err := o.API.DescribeListeners(ctx, &elb.DescribeListenersInput{ListenerArns: []string{arn}})
	if err != nil || len(out.Listeners) == 0 {
		return nil, err
	}
	return out.Listeners[0].DefaultActions, nil
}

func (o *Observer) ruleActions(ctx context.Context, arn string) ([]types.Action, error) {
	out, err := o.API.DescribeRules(ctx, &elb.DescribeRulesInput{RuleArns: []string{arn}})
	if err != nil || len(out.Rules) == 0 {
		return nil, err
	}
	return out.Rules[0].Actions, nil
}

// route passes over authentication, which comes before the one action that routes.
func route(arn string, isDefault bool, actions []types.Action) diagnose.Route {
	r := diagnose.Route{ID: diagnose.Known(arn), Default: isDefault, Forwards: diagnose.All[diagnose.Forward]()}
	for _, action := range actions {
		switch {
		case action.ForwardConfig != nil && len(action.ForwardConfig.TargetGroups) > 0:
			for _, g := range action.ForwardConfig.TargetGroups {
				r.Forwards.Items = append(r.Forwards.Items, diagnose.Forward{Group: known(g.TargetGroupArn), Weight: number(g.Weight)})
			}
		case action.TargetGroupArn != nil:
			r.Forwards.Items = append(r.Forwards.Items, diagnose.Forward{Group: known(action.TargetGroupArn)})
		case action.Type != types.ActionTypeEnumRedirect && action.Type != types.ActionTypeEnumFixedResponse:
			continue
		}
		r.Action = string(action.Type)
	}
	return r
}
