package check

import (
	"slices"
	"strings"

	"example.com/cfn-ecs/internal/diagnose"
	"example.com/cfn-ecs/internal/finding"
	"example.com/cfn-ecs/internal/legacy"
	"example.com/cfn-ecs/internal/report"
	"example.com/cfn-ecs/internal/template"
	"example.com/cfn-ecs/schemas"
)

// RuleTransform says what a transform keeps from being checked.
const RuleTransform = "transform"

const (
	serviceType         = "AWS::ECS::Service"
	definitionType      = "AWS::ECS::TaskDefinition"
	balancerType        = "AWS::ElasticLoadBalancingV2::LoadBalancer"
	listenerType        = "AWS::ElasticLoadBalancingV2::Listener"
	listenerRuleType    = "AWS::ElasticLoadBalancingV2::ListenerRule"
	targetGroupType     = "AWS::ElasticLoadBalancingV2::TargetGroup"
	fileSystemType      = "AWS::EFS::FileSystem"
	mountTargetType     = "AWS::EFS::MountTarget"
	accessPointType     = "AWS::EFS::AccessPoint"
	vpcType             = "AWS::EC2::VPC"
	subnetType          = "AWS::EC2::Subnet"
	securityGroupType   = "AWS::EC2::SecurityGroup"
	ingressType         = "AWS::EC2::SecurityGroupIngress"
	egressType          = "AWS::EC2::SecurityGroupEgress"
	aclEntryType        = "AWS::EC2::NetworkAclEntry"
	aclAssociationType  = "AWS::EC2::SubnetNetworkAclAssociation"
	dhcpOptionsType     = "AWS::EC2::DHCPOptions"
	dhcpAssociationType = "AWS::EC2::VPCDHCPOptionsAssociation"
)

// A relation is the way in which resources of some types name another, by the property that holds its id.
type relation struct{ name, property string }

var (
	routesTo      = relation{"route", "TargetGroupArn"}
	ingressOf     = relation{"ingress", "GroupId"}
	ingressByName = relation{"ingress", "GroupName"}
	egressOf      = relation{"egress", "GroupId"}
	targetsOf     = relation{"mount target", "FileSystemId"}
	accessTo      = relation{"access point", "FileSystemId"}
	dhcpOf        = relation{"DHCP options", "VpcId"}
	aclOf         = relation{"network ACL", "SubnetId"}
	entriesOf     = relation{"ACL entry", "NetworkAclId"}
	servicesOf    = relation{"service", "TaskDefinition"}
	servicesNamed = relation{"service", "ServiceName"}
	attachedTo    = relation{"attachment", "Service"}
	waitersFor    = relation{name: "waiter"} // by whichever property

	relationsByType = map[string][]relation{
		listenerType: {routesTo}, listenerRuleType: {routesTo}, ingressType: {ingressOf, ingressByName}, egressType: {egressOf},
		mountTargetType: {targetsOf}, accessPointType: {accessTo}, dhcpAssociationType: {dhcpOf},
		aclAssociationType: {aclOf}, aclEntryType: {entriesOf}, serviceType: {servicesOf, servicesNamed},
	}
)

type link struct {
	relation
	id diagnose.Value
}

// exposure says how far a resource's id travels, and so who else may add rules, routes or mount targets to it.
type exposure uint8

const (
	private  exposure = iota
	output            // a parent stack could use it, but most outputs are only for people to read
	exported          // or handed to something that may do anything with it
)

// rewrite says how much the template's transforms may change.
type rewrite uint8

const (
	nothing   rewrite = iota // that the rules look at
	additions                // resources or properties may be added
	anything
)

// stack is a template with what holds in all of its scenarios. Its indexes keep a check linear in the template's size.
type stack struct {
	*template.Template
	inputs    template.Inputs
	rewrite   rewrite
	customs   map[*template.Resource]*legacy.Custom
	exposure  map[string]exposure
	links     map[link][]*template.Resource // whatever the conditions
	routes    []*template.Resource          // listeners and their rules, in the file's order
	defaults  bool                          // some parameter takes its default
	scenarios map[scenarioKey]*scenario

	beforeAccess map[string]bool
}

func newStack(t *template.Template, inputs template.Inputs) *stack {
	s := &stack{
		Template: t, inputs: inputs, customs: map[*template.Resource]*legacy.Custom{}, exposure: map[string]exposure{},
		links: map[link][]*template.Resource{}, scenarios: map[scenarioKey]*scenario{}, beforeAccess: beforeAccess(t),
	}
	for _, custom := range legacy.Find(t) {
		s.customs[custom.Resource] = custom
	}
	for _, transform := range t.Transforms {
		s.rewrite = max(s.rewrite, rewriteBy(transform))
	}
	if len(t.Transforms) > 0 && computesNames(t.Root) {
		s.rewrite = max(s.rewrite, additions)
	}
	s.defaults = slices.ContainsFunc(t.Parameters, func(p *template.Parameter) bool {
		_, given := inputs.Parameters[p.Name]
		return p.Default != nil && !given
	})
	s.findExposure()
	s.findLinks()
	return s
}

func rewriteBy(transform *template.Node) rewrite {
	switch name := transform.Text; {
	case name == "AWS::LanguageExtensions", strings.HasPrefix(name, "AWS::Serverless-"), strings.HasPrefix(name, "AWS::SecretsManager-"):
		return nothing
	case strings.HasPrefix(name, "Fn::"), strings.HasPrefix(name, "Rain::"), transform.Get("Name").String() == "AWS::Include":
		return additions
	default:
		return anything
	}
}

// computesNames finds a Ref or Fn::GetAtt that may mean any resource, as AWS::LanguageExtensions allows.
func computesNames(root *template.Node) bool {
	found := false
	root.Walk(func(n *template.Node) bool {
		if function, argument := n.Intrinsic(); function == "Ref" || function == "Fn::GetAtt" {
			found = found || slices.ContainsFunc(argument.Elements(), (*template.Node).Computed)
		}
		return !found
	})
	return found
}

func (s *stack) transformNotices() []report.Item {
	var items []report.Item
	for _, transform := range s.Transforms {
		name := transform.Text + transform.Get("Name").String()
		message := "What " + name + " makes is not checked."
		if rewriteBy(transform) == anything {
			message = "The transform " + name + " may rewrite any part of the template, so none of it is checked."
		}
		items = append(items, report.Item{File: s.File, Line: transform.Line, Finding: finding.Finding{
			Rule: RuleTransform, Severity: finding.NotChecked, Message: message,
			Fix: "Check the processed template: aws cloudformation get-template --template-stage Processed.",
		}})
	}
	return items
}

func (s *stack) findExposure() {
	expose := func(n *template.Node, how exposure) {
		for _, ref := range template.References(n) {
			s.exposure[ref.Name] = max(s.exposure[ref.Name], how)
		}
	}
	for _, field := range s.Root.Get("Outputs").Entries() {
		if field.Value.Get("Export") != nil {
			expose(field.Value, exported)
		} else {
			expose(field.Value, output)
		}
	}
	for _, r := range s.Resources {
		if s.passesIDsOn(r) {
			expose(r.Properties, exported)
		}
	}
}

// passesIDsOn reports whether a resource may do anything with the ids in its properties, or publish them.
func (s *stack) passesIDsOn(r *template.Resource) bool {
	if custom := s.customs[r]; custom != nil {
		return custom.Refusal != nil
	}
	switch r.Type {
	case "AWS::SSM::Parameter", "AWS::Serverless::Application", "AWS::ServiceCatalog::CloudFormationProvisionedProduct":
		return true
	default:
		return !isNativeOrOurs(r)
	}
}

func isNativeOrOurs(r *template.Resource) bool {
	return strings.HasPrefix(r.Type, "AWS::") && !strings.HasPrefix(r.Type, "AWS::CloudFormation::") ||
		schemas.IsAttachment(r.Type) || schemas.IsTaskDefinition(r.Type)
}

func (s *stack) findLinks() {
	readers := []*scenario{s.scenario(world{}, nil)}
	if s.defaults {
		readers = append(readers, s.scenario(world{defaults: true}, nil))
	}
	for _, r := range s.Resources {
		relations := relationsByType[r.Type]
		if schemas.IsAttachment(r.Type) {
			relations = []relation{attachedTo}
		}
		for _, rel := range relations {
			r.Properties.Walk(func(n *template.Node) bool {
				for _, reader := range readers {
					s.addLinks(reader, r, rel, n.Get(rel.property))
				}
				return true
			})
		}
		if custom := s.customs[r]; custom != nil && custom.Kind == legacy.Waiter {
			s.addLinks(readers[0], r, waitersFor, custom.TargetGroup)
		}
		if r.Type == listenerType || r.Type == listenerRuleType {
			s.routes = append(s.routes, r)
		}
	}
}

// addLinks records each id that the node may stand for.
func (s *stack) addLinks(reader *scenario, r *template.Resource, rel relation, n *template.Node) {
	add := func(id diagnose.Value) {
		if linked := s.links[link{rel, id}]; !id.Unknown() && (len(linked) == 0 || linked[len(linked)-1] != r) {
			s.links[link{rel, id}] = append(linked, r)
		}
	}
	n.Walk(func(n *template.Node) bool {
		function, _ := n.Intrinsic()
		if function == "Fn::If" || n.Kind == template.List {
			return true
		}
		add(reader.id(reader.eval(n)))
		for _, ref := range template.References(n) {
			add(diagnose.Declared(ref.Name))
		}
		return false
	})
}
