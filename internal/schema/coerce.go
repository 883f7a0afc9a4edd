package schema

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Unknown stands for a value that is only known at deployment, and may then be absent. It satisfies any node.
type Unknown struct{}

// Problem is one way in which a value breaks its schema. It never quotes a free-form string, which may be a secret.
type Problem struct {
	Path    string // such as LoadBalancers[0].ContainerPort; empty for the value itself
	Message string
}

func (p Problem) String() string {
	if p.Path == "" {
		return "Properties: " + p.Message
	}
	return p.Path + ": " + p.Message
}

// Coerce gives each scalar in value the type that the schema declares (string, bool or int64), since stacks send
// all of them as strings. Nulls, and empty strings in place of numbers and booleans, are absent. It returns every
// problem, and the value without the parts that could not be coerced.
func (n *Node) Coerce(value any) (any, []Problem) {
	var c coercion
	return c.value(n, value, ""), c.problems
}

type coercion struct{ problems []Problem }

func (c *coercion) reject(path, format string, args ...any) any {
	c.problems = append(c.problems, Problem{path, fmt.Sprintf(format, args...)})
	return nil
}

func (c *coercion) value(n *Node, value any, path string) any {
	if _, unknown := value.(Unknown); unknown || value == nil {
		return value
	}
	switch n.Type {
	case "array":
		return c.array(n, value, path)
	case "string", "integer", "boolean":
		return c.scalar(n, value, path)
	default:
		return c.object(n, value, path)
	}
}

func (c *coercion) object(n *Node, value any, path string) any {
	given, ok := value.(map[string]any)
	if !ok {
		return c.reject(path, "must be an object, not %s", kind(value))
	}
	object := make(map[string]any, len(given))
	var reported []string // keys that have their problem already, so are not also missing
	for _, key := range slices.Sorted(maps.Keys(given)) {
		property, before := n.Properties[key], len(c.problems)
		if n.Values != nil {
			property = n.Values
		}
		if property == nil {
			reported = append(reported, c.rejectKey(n, key, join(path, key)))
		} else if v := c.value(property, given[key], join(path, key)); v != nil {
			object[key] = v
		} else if len(c.problems) > before {
			reported = append(reported, key)
		}
	}
	for _, name := range n.Required {
		if object[name] == nil && !slices.Contains(reported, name) {
			c.reject(join(path, name), "is required")
		}
	}
	return object
}

// rejectKey reports a key that the schema lacks, and returns the name that was probably meant.
func (c *coercion) rejectKey(n *Node, key, path string) string {
	names := slices.Sorted(maps.Keys(n.Properties))
	meant := Nearest(key, names)
	switch {
	case meant != "":
		c.reject(path, "is not a property; did you mean %s?", meant)
	case len(names) <= 8:
		c.reject(path, "is not a property; use one of %s", strings.Join(names, ", "))
	default:
		c.reject(path, "is not a property; remove it")
	}
	return meant
}

func (c *coercion) array(n *Node, value any, path string) any {
	given, ok := value.([]any)
	if !ok {
		return c.reject(path, "must be a list, not %s", kind(value))
	}
	items, before, unknown := make([]any, 0, len(given)), len(c.problems), 0
	for i, item := range given {
		if v := c.value(n.Items, item, path+"["+strconv.Itoa(i)+"]"); v != nil {
			items = append(items, v)
		}
		if _, ok := item.(Unknown); ok {
			unknown++
		}
	}
	if n.MinItems != nil && len(items) < *n.MinItems && len(c.problems) == before {
		c.reject(path, "has %d items; the least is %d", len(items), *n.MinItems)
	}
	if n.MaxItems != nil && len(items)-unknown > *n.MaxItems {
		c.reject(path, "has %d items; the most is %d", len(items), *n.MaxItems)
	}
	return items
}

func (c *coercion) scalar(n *Node, value any, path string) any {
	text, ok := Text(value)
	switch {
	case !ok:
		return c.reject(path, "must be a single %s, not %s", n.Type, kind(value))
	case n.Type == "string":
		c.checkString(n, text, path)
		return text
	case text == "":
		return nil
	case n.Type == "integer":
		return c.integer(n, text, path)
	case strings.EqualFold(text, "true"), strings.EqualFold(text, "false"):
		return strings.EqualFold(text, "true")
	}
	return c.reject(path, "must be true or false, not %.40q", text)
}

func (c *coercion) integer(n *Node, text, path string) any {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	if err != nil || number != math.Trunc(number) {
		return c.reject(path, "must be a whole number, not %.40q", text)
	}
	least, most := int64(math.MinInt32), int64(math.MaxInt32) // as in ECS's API
	if n.Minimum != nil {
		least = *n.Minimum
	}
	if n.Maximum != nil {
		most = *n.Maximum
	}
	if number < float64(least) || number > float64(most) {
		return c.reject(path, "must be from %d to %d, not %.40s", least, most, text)
	}
	return int64(number)
}

func (c *coercion) checkString(n *Node, text, path string) {
	switch length := utf8.RuneCountInString(text); {
	case n.Enum != nil && !slices.Contains(n.Enum, text):
		c.reject(path, "must be one of %s, not %.40q", strings.Join(n.Enum, ", "), text)
	case n.MinLength != nil && length < *n.MinLength:
		c.reject(path, "has %d characters; the least is %d", length, *n.MinLength)
	case n.MaxLength != nil && length > *n.MaxLength:
		c.reject(path, "has %d characters; the most is %d", length, *n.MaxLength)
	case n.pattern != nil && !n.pattern().MatchString(text):
		c.reject(path, "must match %s, which %.80q does not", n.Pattern, text)
	}
}

// Text spells a scalar as a stack does. It reports false for anything else.
func Text(value any) (string, bool) {
	switch v := value.(type) {
	case string:
		return v, true
	case json.Number:
		return v.String(), true
	case float64:
		return strconv.FormatFloat(v, 'f', -1, 64), true
	case bool, int, int32, int64:
		return fmt.Sprint(v), true
	}
	return "", false
}

// Nearest returns the name that word is most likely a misspelling of, or "" if none is close.
func Nearest(word string, names []string) string {
	best, least := "", min(len(word)/2, max(2, len(word)/4), 3)+1
	for _, name := range names {
		if len(word) > len(name)+least {
			continue
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(word), strings.ToLower(name)); d < least {
			best, least = name, d
		}
	}
	return best
}

func kind(value any) string {
	switch value.(type) {
	case map[string]any:
		return "an object"
	case []any:
		return "a list"
	}
	return "a single value"
}

func join(path, key string) string {
	if path == "" {
		return key
	}
	return path + "." + key
}
