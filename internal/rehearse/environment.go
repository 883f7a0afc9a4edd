package rehearse

import (
	"cmp"
	"strings"

	"example.com/cfn-ecs/internal/template"
)

// The simulated account.
const (
	defaultRegion = "us-east-1"
	account       = "123456789012"
	stackName     = "rehearsal" // in the timeline; to the template it is unknown
)

func arn(region, service, resource string) string {
	return "arn:aws:" + service + ":" + region + ":" + account + ":" + resource
}

// settled is the value that the user or a condition's answer gives a pseudo parameter, or "".
func (p *plan) settled(name string) string {
	for _, answer := range p.inputs.Assumptions {
		if answer.Equal && answer.Subject == "${"+name+"}" && !strings.Contains(answer.Object, "${") {
			return answer.Object
		}
	}
	return p.inputs.Parameters[name]
}

// environment resolves Fn::GetAZs, and the pseudo parameters from which templates build the simulator's ARNs.
func (s *stack) environment(symbol template.Symbol) (template.Value, bool) {
	if symbol.Kind == template.ZonesSymbol {
		r := cmp.Or(symbol.Name, s.aws.Region())
		return template.Texts(r+"a", r+"b", r+"c", r+"d", r+"e", r+"f"), true
	}
	text, ok := map[string]string{
		"AWS::AccountId": account, "AWS::Partition": "aws", template.RegionParameter: s.aws.Region(), "AWS::URLSuffix": "amazonaws.com",
	}[symbol.Name]
	if !ok {
		s.assumed.add(aboutParameters, symbol.Name)
	}
	return template.Text(text), ok
}

// guessedZones returns the resources whose zone is computed, if the templates name zones in more than one way: the
// Region and the order of Fn::GetAZs are made up, so only zones that are named alike can be compared.
func guessedZones(plans []*plan) map[string]bool {
	ways, computed := map[string]bool{}, map[string]bool{}
	for _, p := range plans {
		evaluator := p.evaluator()
		for id, e := range p.entries {
			if e.kind != subnetKind && e.kind != fileSystemKind {
				continue
			}
			properties, _ := evaluator.Eval(e.Properties)
			zone := properties.Get("AvailabilityZone")
			if e.kind == fileSystemKind {
				zone = properties.Get("AvailabilityZoneName")
			}
			switch symbol, _ := zone.Symbol(); {
			case zone.Kind == template.Scalar:
				ways["literal"] = true
			case symbol.Kind == template.ZonesSymbol:
				ways["listed "+symbol.Name], computed[id] = true, true
			case isUnknown(zone) && symbol.Kind == template.NoSymbol: // any other symbol stays unknown, or copies a zone
				ways["built"], computed[id] = true, true
			}
		}
	}
	if len(ways) < 2 {
		clear(computed)
	}
	return computed
}
