package template

import (
	"regexp"
	"sync"
)

// The pseudo parameters that Inputs.Parameters may set.
const (
	RegionParameter    = "AWS::Region"
	StackNameParameter = "AWS::StackName"
)

var regionName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z]+(-[a-z]+)+-\d+$`) })

// Takes reports whether a value of that name in Inputs.Parameters means anything to the template.
func (t *Template) Takes(name string) bool {
	return name == RegionParameter || name == StackNameParameter || t.Parameter(name) != nil
}

// IsRegion reports whether a text has the form of a Region's name.
func IsRegion(text string) bool { return regionName().MatchString(text) }

func isPseudoParameter(name string) bool {
	switch name {
	case "AWS::AccountId", "AWS::NotificationARNs", "AWS::NoValue", "AWS::Partition", RegionParameter,
		"AWS::StackId", StackNameParameter, "AWS::URLSuffix":
		return true
	default:
		return false
	}
}

func (e *Evaluator) pseudoParameter(name string) Value {
	if text, given := e.inputs.Parameters[name]; given && e.template.Takes(name) {
		return Text(text)
	}
	return e.resolve(Symbol{Kind: PseudoSymbol, Name: name})
}
