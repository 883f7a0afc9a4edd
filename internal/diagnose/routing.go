package diagnose

import (
	"fmt"
	"strings"

	"example.com/cfn-ecs/internal/finding"
)

// RuleGroupNotForwarded is the rule that ECS words as "does not have an associated load balancer".
const RuleGroupNotForwarded = "group-not-forwarded"

// maxRoutesShown leaves a message room for its fix.
const maxRoutesShown = 4

// Route is a listener rule, or a listener's default action.
type Route struct {
	ID       Value
	Default  bool
	Forwards List[Forward]
	Action   string // the type of its last action: forward, redirect or fixed-response
}

// Forward is a target group of a forward action.
type Forward struct {
	Group  Value
	Weight Fact[int]
}

// Names says whether the route names the group, at any weight. ELB then counts the group as in use.
func (r Route) Names(group Value) Truth {
	return r.Forwards.Any(func(f Forward) Truth { return f.Group.Same(group) })
}

// Serves says whether the route sends the group traffic.
func (r Route) Serves(group Value) Truth {
	return r.Forwards.Any(func(f Forward) Truth { return f.Group.Same(group).And(Is(f.Weight != Have(0))) })
}

func (r Route) String() string {
	name := r.ID.String()
	if r.Default {
		name = "the default action of " + name
	}
	var groups []string
	for _, f := range r.Forwards.Items {
		if f.Weight.Known && (len(r.Forwards.Items) > 1 || f.Weight.Value == 0) {
			groups = append(groups, fmt.Sprintf("%v (weight %v)", f.Group, f.Weight))
		} else {
			groups = append(groups, f.Group.String())
		}
	}
	switch {
	case len(groups) > 0:
		return name + " forwards to " + Names(groups)
	case r.Action == "redirect":
		return name + " redirects"
	case r.Action == "fixed-response":
		return name + " gives a fixed response"
	}
	return name + " forwards to no known group"
}

// Forwarded says whether a listener or rule forwards to an entry's group. Give the likeliest culprits first in routes.
// While routes is incomplete, a group that ELB reports as unused is pending.
func Forwarded(s Service, e Entry, routes List[Route]) finding.Finding {
	p, group := point{RuleGroupNotForwarded, s.ID, e.Path + ".TargetGroupArn"}, e.Group.ID
	named := routes.Any(func(r Route) Truth { return r.Names(group) })
	forwarded := e.Group.Associated
	if forwarded == Maybe {
		forwarded = named
	}
	if forwarded != No {
		return p.holds(forwarded, "target group %v has a listener or rule that forwards to it", group)
	}

	severity := finding.Pending
	if named == No {
		severity = finding.Error
	}
	cause := fmt.Sprintf("Target group %v does not have an associated load balancer", group)
	for _, r := range routes.Items {
		if r.Serves(group) == Yes {
			return p.says(severity, "%s yet, though %v.", cause, r)
		}
	}
	for _, r := range routes.Items {
		if r.Names(group) == Yes {
			return withFix(p.says(severity, "%s: %v.", cause, r), "Give it a weight of at least 1.")
		}
	}
	return withFix(p.says(severity, "%s: no listener or rule forwards to it.%s", cause, whereRoutesGo(routes.Items)),
		"Make a listener or rule forward to it; DependsOn cannot help until one does.")
}

func whereRoutesGo(routes []Route) string {
	if len(routes) == 0 {
		return ""
	}
	var clauses []string
	for _, r := range routes[:min(len(routes), maxRoutesShown)] {
		clauses = append(clauses, r.String())
	}
	if more := len(routes) - len(clauses); more > 0 {
		clauses = append(clauses, fmt.Sprintf("and %d more", more))
	}
	return " Instead, " + strings.Join(clauses, "; ") + "."
}
