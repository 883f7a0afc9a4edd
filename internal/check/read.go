package check

import (
	"slices"
	"strconv"
	"strings"

	"example.com/cfn-ecs/internal/diagnose"
	"example.com/cfn-ecs/internal/template"
)

// get follows keys from a node, through each Fn::If. Where it cannot see inside a node it returns that node, which
// evaluates to unknown, or to absent for AWS::NoValue. Keys match in any case: a misspelt one must not look absent.
func (c *scenario) get(n *template.Node, keys ...string) *template.Node {
	for _, key := range keys {
		if n = c.evaluator.Branch(n); n == nil || n.Computed() {
			return c.opaque(n)
		}
		n = field(n, key).Value
	}
	return c.evaluator.Branch(n)
}

// opaque stands for what is inside a node that is not written out.
func (c *scenario) opaque(n *template.Node) *template.Node {
	if c.eval(n).Kind == template.Absent {
		return nil
	}
	return &template.Node{Kind: template.Unknown}
}

func field(n *template.Node, key string) template.Field {
	if exact, found := n.Field(key); found {
		return exact
	}
	for _, f := range n.Entries() {
		if strings.EqualFold(f.Key.Text, key) {
			return f
		}
	}
	return template.Field{}
}

// eval leaves a faulty call unknown. Reporting those is cfn-lint's job.
func (c *scenario) eval(n *template.Node) template.Value {
	value, _ := c.evaluator.Eval(n)
	return value
}

func (c *scenario) value(n *template.Node, keys ...string) template.Value {
	return c.eval(c.get(n, keys...))
}

// has says whether a property is given, without reading what is inside it.
func (c *scenario) has(n *template.Node, keys ...string) diagnose.Truth {
	if n = c.get(n, keys...); n != nil && (n.Kind == template.Map || n.Kind == template.List) && !n.Computed() {
		return diagnose.Yes
	}
	if value := c.eval(n); value.Kind != template.Unknown || len(value.Parts) > 0 {
		return diagnose.Is(value.Kind != template.Absent)
	}
	return diagnose.Maybe
}

// objects reads a list of mappings. An item's index is its place in the text, whatever the conditions leave out.
func objects[T any](c *scenario, list *template.Node, read func(item *template.Node, index string) T) diagnose.List[T] {
	result := diagnose.List[T]{Complete: true}
	for i, item := range list.Elements() {
		if item = c.get(item); item.Kind == template.Map && !item.Computed() {
			result.Items = append(result.Items, read(item, "["+strconv.Itoa(i)+"]"))
		} else if c.has(item) != diagnose.No {
			result.Complete = false
		}
	}
	return result
}

// scalars reads a list of strings or numbers.
func scalars[T any](list template.Value, read func(template.Value) T) diagnose.List[T] {
	result := diagnose.List[T]{Complete: list.Kind == template.List || list.Kind == template.Absent}
	for _, item := range list.Items {
		result.Items = append(result.Items, read(item))
	}
	return result
}

func mapped[T, U any](list diagnose.List[T], convert func(T) U) diagnose.List[U] {
	result := diagnose.List[U]{Complete: list.Complete}
	for _, item := range list.Items {
		result.Items = append(result.Items, convert(item))
	}
	return result
}

func flatten[T any](lists diagnose.List[diagnose.List[T]]) diagnose.List[T] {
	result := diagnose.List[T]{Complete: lists.Complete}
	for _, list := range lists.Items {
		result.Items, result.Complete = append(result.Items, list.Items...), result.Complete && list.Complete
	}
	return result
}

// text turns a string into a fact. An absent one is "".
func text(v template.Value) diagnose.Value { return textOr(v, "") }

func textOr(v template.Value, fallback string) diagnose.Value {
	identity, identified := v.Identity()
	symbol, bare := v.Symbol()
	switch {
	case v.Kind == template.Absent:
		return diagnose.Known(fallback)
	case v.Kind == template.Scalar:
		return diagnose.Known(v.Text)
	case !identified:
		return diagnose.Value{}
	case bare && symbol.Kind == template.ZonesSymbol && strings.HasPrefix(symbol.Selector, "["):
		return diagnose.Symbol("zones of "+symbol.Name, symbol.String())
	case bare:
		return diagnose.Symbol(identity, symbol.String())
	default: // strings that differ only in their known ending, such as ${AWS::Region}a and ${AWS::Region}b, are different
		return diagnose.Symbol("after "+strings.TrimSuffix(identity, v.Parts[len(v.Parts)-1].Text), v.String())
	}
}

// keyword reads one of a few words, the first of which is the default. A misspelt one is unknown: guessing what it
// means would give wrong advice, and cfn-lint or the schema reports it.
func keyword(v template.Value, words ...string) diagnose.Value {
	if v.Kind == template.Scalar && !slices.Contains(words, v.Text) {
		return diagnose.Value{}
	}
	return textOr(v, words[0])
}

// id turns an id or an ARN into a fact, which is the same for each way of naming a declared resource.
func (c *scenario) id(v template.Value) diagnose.Value {
	for i, part := range v.Parts {
		if part.Symbol.Kind != template.ResourceSymbol && part.Symbol.Kind != template.AttributeSymbol {
			continue
		}
		whole := len(v.Parts) == 1 || i == len(v.Parts)-1 && strings.HasPrefix(v.Parts[0].Text, "arn:")
		switch r := c.Resource(part.Symbol.Name); {
		case whole && part.Symbol.Selector == "" && c.isOwnID(r, part.Symbol.Attribute):
			return diagnose.Declared(r.ID)
		case isNativeOrOurs(r) || c.takesIDs(r):
			return diagnose.Value{} // it may be that of any declared resource
		}
	}
	return text(v)
}

// isOwnID reports whether an attribute, or Ref for "", names the resource itself.
func (c *scenario) isOwnID(r *template.Resource, attribute string) bool {
	if c.passesIDsOn(r) {
		return false
	}
	noun := r.Type[strings.LastIndex(r.Type, ":")+1:]
	noun = strings.TrimSuffix(strings.TrimPrefix(noun, "Security"), "EFS")
	return slices.ContainsFunc([]string{"", "Id", "Arn", "Name", noun + "Id", noun + "Arn"}, func(own string) bool {
		return strings.EqualFold(own, attribute)
	})
}

// takesIDs reports whether a nested stack or custom resource is given a declared resource, which it may hand back.
func (c *scenario) takesIDs(r *template.Resource) bool {
	return slices.ContainsFunc(template.References(r.Properties), func(ref template.Reference) bool {
		given := c.Resource(ref.Name)
		return given != nil && isNativeOrOurs(given)
	})
}

// attribute resolves the attributes that only repeat a property. It follows one at a time, so that it always ends.
func (c *scenario) attribute(s template.Symbol) (template.Value, bool) {
	if s.Kind != template.AttributeSymbol || c.following {
		return template.Value{}, false
	}
	r := c.Resource(s.Name)
	if r.Type != vpcType && r.Type != subnetType && r.Type != securityGroupType {
		return template.Value{}, false
	}
	c.following = true
	value := c.value(r.Properties, s.Attribute)
	c.following = false
	return value, value.Kind == template.Scalar || len(value.Parts) > 0
}

func number(v template.Value) diagnose.Fact[int] {
	n, known := v.Int()
	return diagnose.Fact[int]{Value: n, Known: known}
}

func numberOr(v template.Value, fallback int) diagnose.Fact[int] {
	if v.Kind == template.Absent {
		return diagnose.Have(fallback)
	}
	return number(v)
}

func flag(v template.Value, fallback bool) diagnose.Truth {
	if v.Kind == template.Absent {
		return diagnose.Is(fallback)
	}
	if value, ok := v.Bool(); ok {
		return diagnose.Is(value)
	}
	return diagnose.Maybe
}

// locate returns the key or item that a path such as Volumes[0].Name leads to, or the last one found on the way.
func (c *scenario) locate(at, n *template.Node, path string) *template.Node {
	for step := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '.' || r == '[' }) {
		n = c.evaluator.Branch(n)
		index, err := strconv.Atoi(strings.TrimSuffix(step, "]"))
		switch f := field(n, step); {
		case f.Key != nil:
			at, n = f.Key, f.Value
		case err == nil && n != nil && index >= 0 && index < len(n.Items):
			at, n = n.Items[index], n.Items[index]
		default:
			return at
		}
	}
	return at
}
