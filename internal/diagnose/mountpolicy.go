package diagnose

import (
	"regexp"
	"strconv"
	"strings"
)

// RuleEFSPolicy is the rule on a file system's policy.
const RuleEFSPolicy = "efs-policy"

const (
	clientMount      = "elasticfilesystem:ClientMount"
	clientWrite      = "elasticfilesystem:ClientWrite"
	clientRootAccess = "elasticfilesystem:ClientRootAccess"
)

func (v volumeCheck) policy() {
	fs, name := v.FileSystem, v.volume.Name
	say := func(format string, args ...any) note {
		return v.note(RuleEFSPolicy, fileSystemProperty, format, args...)
	}
	switch permitted := v.permits(clientMount); {
	case permitted == Yes:
		say("No policy of file system %s stands in the way of volume %s.", fs.ID, name).pass()
	case permitted == No:
		v.refusedByPolicy(say).lacks(Yes, fs.ID)
	case v.IAM == Yes && v.says("Allow", clientMount) != Yes && fs.Policy != nil:
		say("Volume %s mounts only if role %s may call %s on file system %s. The role's policies are not read.",
			name, v.check.Role, clientMount, fs.ID).unchecked()
	default:
		say("Whether the policy of file system %s lets volume %s mount is not known.", fs.ID, name).unchecked()
	}
}

// refusedByPolicy finds the cause by trying what the volume could do otherwise.
func (v volumeCheck) refusedByPolicy(say func(string, ...any) note) note {
	fs, name := v.FileSystem, v.volume.Name
	secure, elsewhere := *v.EFSVolume, *v.EFSVolume
	secure.TLS = Yes
	elsewhere.TLS, elsewhere.AccessPoint = Yes, AccessPoint{}
	switch {
	case v.with(secure).permits(clientMount) != No:
		return say("The policy of file system %s demands TLS, which volume %s does not use.", fs.ID, name).
			fix("Set TransitEncryption: ENABLED.")
	case v.with(elsewhere).permits(clientMount) != No:
		return say("The policy of file system %s demands an access point that volume %s does not use.", fs.ID, name).
			fix("Set AccessPointId to one that the policy's elasticfilesystem:AccessPointArn condition accepts, or change the condition.")
	case v.says("Deny", clientMount) == Yes:
		return say("The policy of file system %s denies %s to volume %s.", fs.ID, clientMount, name).
			fix("Remove or narrow the Deny statement: no Allow overrides it.")
	}
	return say("The policy of file system %s does not allow %s to anonymous clients, and volume %s mounts without IAM.",
		fs.ID, clientMount, name).
		fix(`Either set IAM and TransitEncryption to ENABLED and allow that action to the task role, ` +
			`or allow it to Principal "*" in the policy.`)
}

func (v volumeCheck) with(options EFSVolume) volumeCheck {
	v.EFSVolume = &options
	return v
}

// permits says whether the volume's client may take an action. A Deny wins, and with IAM on, the task role's own
// policies may supply the Allow.
func (v volumeCheck) permits(action string) Truth {
	if v.FileSystem.Policy == (NoPolicy{}) {
		return Yes
	}
	allowed := v.says("Allow", action).Or(v.IAM.And(Maybe))
	return allowed.And(v.says("Deny", action).Not())
}

// says tells whether a statement with the effect applies to the volume's client.
func (v volumeCheck) says(effect, action string) Truth {
	document, _ := v.FileSystem.Policy.(map[string]any)
	return anyOf(document["Statement"], func(item any) Truth {
		statement, ok := item.(map[string]any)
		if !ok {
			return Maybe
		}
		return leaf(statement["Effect"]).Is(effect).
			And(coversAction(statement, action)).
			And(v.isPrincipal(statement["Principal"])).
			And(v.isResource(statement)).
			And(v.meets(statement["Condition"]))
	})
}

func coversAction(statement map[string]any, action string) Truth {
	matches := func(pattern any) Truth {
		text, known := leaf(pattern).Text()
		if !known {
			return Maybe
		}
		return like(Known(strings.ToLower(text)), Known(strings.ToLower(action)))
	}
	if except, ok := statement["NotAction"]; ok {
		return anyOf(except, matches).Not()
	}
	return anyOf(statement["Action"], matches)
}

// isPrincipal is Maybe for a statement with NotPrincipal, which has no Principal.
func (v volumeCheck) isPrincipal(principal any) Truth {
	if kinds, ok := principal.(map[string]any); ok {
		if principal, ok = kinds["AWS"]; !ok {
			return No
		}
	}
	return anyOf(principal, func(item any) Truth {
		// A role has many names: its own, its ARN, a session's, its account's. So it is never sure not to be meant.
		role := leaf(item).Same(v.check.Role).Or(Maybe)
		return leaf(item).Same(Known("*")).Or(v.IAM.And(role))
	})
}

// isResource is never No: a file system's policy is about that file system, however it is spelt.
func (v volumeCheck) isResource(statement map[string]any) Truth {
	resource, named := statement["Resource"]
	if _, except := statement["NotResource"]; !named && !except {
		return Yes
	}
	return anyOf(resource, func(pattern any) Truth { return like(leaf(pattern), v.FileSystem.ARN) }).Or(Maybe)
}

func (v volumeCheck) meets(condition any) Truth {
	if condition == nil {
		return Yes
	}
	return everyEntry(condition, func(operator string, tests any) Truth {
		return everyEntry(tests, func(key string, wanted any) Truth {
			switch strings.ToLower(key) {
			case "aws:securetransport":
				return testBool(operator, wanted, v.TLS)
			case "elasticfilesystem:accessedviamounttarget":
				return testBool(operator, wanted, Yes)
			case "elasticfilesystem:accesspointarn":
				return v.testAccessPoint(operator, wanted)
			}
			return Maybe
		})
	})
}

func testBool(operator string, wanted any, actual Truth) Truth {
	if operator != "Bool" && operator != "BoolIfExists" {
		return Maybe
	}
	return anyOf(wanted, func(item any) Truth {
		switch text, _ := leaf(item).Text(); strings.ToLower(text) {
		case "true":
			return actual
		case "false":
			return actual.Not()
		}
		return Maybe
	})
}

// testAccessPoint follows IAM: with no access point the key is missing, which fails a test unless it is negated or
// ends in IfExists.
func (v volumeCheck) testAccessPoint(operator string, wanted any) Truth {
	present := given(v.AccessPoint.ID)
	if operator == "Null" {
		return testBool("Bool", wanted, present.Not())
	}
	operator, optional := strings.CutSuffix(operator, "IfExists")
	compare := like
	switch strings.Replace(operator, "Not", "", 1) {
	case "StringEquals":
		compare = Value.Same
	case "StringLike", "ArnLike", "ArnEquals":
	default:
		return Maybe
	}
	matches := present.And(anyOf(wanted, func(item any) Truth { return compare(leaf(item), v.AccessPoint.ARN) }))
	if strings.Contains(operator, "Not") {
		return matches.Not()
	}
	return matches.Or(Is(optional).And(present.Not()))
}

// like matches a value against a pattern with IAM's wildcards, * and ?.
func like(pattern, value Value) Truth {
	wildcards, known := pattern.Text()
	text, haveText := value.Text()
	switch {
	case wildcards == "*":
		return Yes
	case known && haveText:
		expression := strings.NewReplacer(`\*`, ".*", `\?`, ".").Replace(regexp.QuoteMeta(wildcards))
		matched, _ := regexp.MatchString("^"+expression+"$", text)
		return Is(matched)
	case known && !strings.ContainsAny(wildcards, "*?"), pattern.space == declared:
		return pattern.Same(value)
	}
	return pattern.Same(value).Or(Maybe) // the pattern may hold a wildcard
}

// leaf is a scalar of a policy. One with a policy variable is unknown.
func leaf(item any) Value {
	value, _ := item.(Value)
	switch scalar := item.(type) {
	case string:
		value = Known(scalar)
	case bool:
		value = Known(strconv.FormatBool(scalar))
	}
	if text, _ := value.Text(); strings.Contains(text, "${") {
		return Value{}
	}
	return value
}

// anyOf tests an element of a policy, which may be one item or a list.
func anyOf(element any, test func(any) Truth) Truth {
	if items, ok := element.([]any); ok {
		return All(items...).Any(test)
	}
	return test(element)
}

func everyEntry(element any, test func(key string, value any) Truth) Truth {
	entries, ok := element.(map[string]any)
	if !ok {
		return Maybe
	}
	answer := Yes
	for key, value := range entries {
		answer = answer.And(test(key, value))
	}
	return answer
}
