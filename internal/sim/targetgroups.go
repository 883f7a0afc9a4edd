package sim

import (
	"cmp"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/elasticloadbalancingv2/types"
)

// TargetGroupSpec describes a target group. Fields left empty take ELB's defaults, except that the type is ip.
type TargetGroupSpec struct {
	Name                string // made up if empty
	VPC                 string
	TargetType          types.TargetTypeEnum
	Protocol            types.ProtocolEnum
	Port                int32
	HealthCheck         HealthCheck
	DeregistrationDelay *time.Duration
	OtherTargets        bool // it has healthy targets that are not simulated, so that forwarding to it is never downtime
}

// HealthCheck is a target group's health check.
type HealthCheck struct {
	Protocol           types.ProtocolEnum
	Path               string
	Port               int32  // 0 for the traffic port
	Matcher            string // such as "200,300-399"
	Interval, Timeout  time.Duration
	HealthyThreshold   int32
	UnhealthyThreshold int32
}

func (s TargetGroupSpec) withDefaults() TargetGroupSpec {
	s.TargetType = cmp.Or(s.TargetType, types.TargetTypeEnumIp)
	s.Protocol = cmp.Or(s.Protocol, types.ProtocolEnumHttp)
	s.Port = cmp.Or(s.Port, 80)
	s.DeregistrationDelay = new(*cmp.Or(s.DeregistrationDelay, new(300*time.Second)))
	check := &s.HealthCheck
	if isHTTP(s.Protocol) {
		check.Protocol = cmp.Or(check.Protocol, types.ProtocolEnumHttp)
	}
	check.Protocol = cmp.Or(check.Protocol, types.ProtocolEnumTcp)
	if isHTTP(check.Protocol) {
		check.Path, check.Matcher = cmp.Or(check.Path, "/"), cmp.Or(check.Matcher, "200")
	}
	check.Interval = cmp.Or(max(check.Interval, 0), 30*time.Second)
	check.Timeout = cmp.Or(check.Timeout, 5*time.Second)
	check.HealthyThreshold = cmp.Or(check.HealthyThreshold, 5)
	check.UnhealthyThreshold = cmp.Or(check.UnhealthyThreshold, 2)
	return s
}

func isHTTP(p types.ProtocolEnum) bool {
	return p == types.ProtocolEnumHttp || p == types.ProtocolEnumHttps
}

type targetGroup struct {
	record
	spec         TargetGroupSpec
	vpc          *vpc
	routes       []*route
	balancer     timeline[*balancer]
	knownToECSAt instant // when ECS learns of the association
	targets      []*target
	healthy      int
	lastLoss     instant // of a healthy target
}

func targetGroupNotFound(string) error {
	return &types.TargetGroupNotFoundException{Message: new("One or more target groups not found")}
}

// CreateTargetGroup makes a target group and returns its ARN.
func (a *AWS) CreateTargetGroup(spec TargetGroupSpec) (string, error) {
	v, ok := a.vpcs.get(spec.VPC)
	if !ok && spec.TargetType != types.TargetTypeEnumLambda {
		return "", validationError("The VPC ID '%s' is not found", spec.VPC)
	}
	suffix := a.hex()
	spec.Name = cmp.Or(spec.Name, "tg-"+suffix)
	if a.takenNames["targetgroup/"+spec.Name] {
		return "", &types.DuplicateTargetGroupNameException{
			Message: text("A target group with the same name '%s' exists, but with different settings", spec.Name),
		}
	}
	a.takenNames["targetgroup/"+spec.Name] = true
	g := &targetGroup{record: a.newRecord(a.arn(elbService, "targetgroup/"+spec.Name+"/"+suffix)), spec: spec.withDefaults(), vpc: v}
	g.balancer.set(a.now, nil)
	return a.targetGroups.add(g).id, nil
}

// ModifyTargetGroup changes a group's health check, deregistration delay and other targets.
func (a *AWS) ModifyTargetGroup(arn string, spec TargetGroupSpec) error {
	g, ok := a.targetGroups.get(arn)
	if !ok {
		return targetGroupNotFound(arn)
	}
	spec.Name, spec.TargetType, spec.Protocol, spec.Port = g.spec.Name, g.spec.TargetType, g.spec.Protocol, g.spec.Port
	g.spec = spec.withDefaults()
	a.recheckGroup(g)
	a.meterGroup(g)
	return nil
}

// DeleteTargetGroup deletes a group that nothing forwards to. A service that uses it does not prevent that.
func (a *AWS) DeleteTargetGroup(arn string) error {
	g, ok := a.targetGroups.get(arn)
	if !ok {
		return targetGroupNotFound(arn)
	}
	if len(g.routes) > 0 {
		return &types.ResourceInUseException{Message: text("Target group '%s' is currently in use by a listener or a rule", arn)}
	}
	g.deleted = a.now
	delete(a.takenNames, "targetgroup/"+g.spec.Name)
	return nil
}

// associate brings a group's load balancer in line with the routes that forward to it.
func (a *AWS) associate(g *targetGroup) {
	var b *balancer
	if len(g.routes) > 0 {
		b = g.routes[0].listener.balancer
	}
	if g.assumed || b == g.balancer.latest() {
		return
	}
	g.balancer.set(a.now, b)
	g.knownToECSAt = a.now
	if a.Switches.ECSLagsELB {
		g.knownToECSAt += a.draw(associationLag)
	}
	for _, t := range g.targets {
		if t.active() {
			a.beginChecks(t)
		}
	}
}

// associatedForECS reports whether ECS would accept the group in a service's list.
func (a *AWS) associatedForECS(g *targetGroup) bool {
	if a.Switches.ZeroWeightRefused && !g.assumed && !g.takesTraffic() {
		return false
	}
	return g.balancer.latest() != nil && a.now >= g.knownToECSAt
}

func (g *targetGroup) takesTraffic() bool {
	return slices.ContainsFunc(g.routes, func(r *route) bool {
		return slices.ContainsFunc(r.shares, func(s share) bool { return s.group == g && s.weight > 0 })
	})
}

func (g *targetGroup) serves() bool {
	return g.spec.OtherTargets || g.spec.TargetType == types.TargetTypeEnumLambda ||
		g.healthy > 0 && slices.ContainsFunc(g.targets, func(t *target) bool { return t.health.latest() == healthy && !t.closed })
}

func (a *AWS) meterGroup(g *targetGroup) {
	for _, r := range g.routes {
		a.meter(r)
	}
}

// TargetGroupState is the truth about a target group.
type TargetGroupState struct {
	Exists       bool
	LoadBalancer string
	Targets      []TargetState
	LastLoss     time.Time // when a target last ceased to be healthy
}

// TargetState is the truth about a target.
type TargetState struct {
	Service string // its ARN
	State   types.TargetHealthStateEnum
}

// Count is the number of a service's targets in a state. An empty service or state stands for any.
func (g TargetGroupState) Count(serviceARN string, state types.TargetHealthStateEnum) int {
	return len(filter(g.Targets, func(t TargetState) bool {
		return cmp.Or(serviceARN, t.Service) == t.Service && cmp.Or(state, t.State) == t.State
	}))
}

// TargetGroup returns the true state of a target group.
func (a *AWS) TargetGroup(arn string) TargetGroupState {
	g, ok := a.targetGroups.get(arn)
	if !ok {
		return TargetGroupState{}
	}
	state := TargetGroupState{Exists: true, LastLoss: a.time(g.lastLoss), Targets: convert(existing(g.targets, a.now), func(t *target) TargetState {
		return TargetState{Service: t.task.service.id, State: t.health.latest().state}
	})}
	if b := g.balancer.latest(); b != nil {
		state.LoadBalancer = b.id
	}
	return state
}
