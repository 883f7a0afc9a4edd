// Package schema coerces, validates and respells values by a resource schema.
//
// It knows only the JSON Schema keywords that our schemas use. A general validator cannot coerce strings or pass
// over unknown values, and compiling its meta-schemas would double a Lambda's start-up; the tests use one as a judge.
package schema

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// Schema is a parsed resource schema. Its embedded Node describes the resource's properties.
type Schema struct {
	Node
	TypeName string
	Handlers map[string]Handler // by lower-case action

	// These name top-level properties.
	Identifier Pointers `json:"primaryIdentifier"`
	CreateOnly Pointers `json:"createOnlyProperties"`
	ReadOnly   Pointers `json:"readOnlyProperties"`
	WriteOnly  Pointers `json:"writeOnlyProperties"`

	Definitions map[string]*Node
}

// Handler is what a schema declares of one action.
type Handler struct {
	Permissions      []string
	TimeoutInMinutes int
}

// Node describes one value.
type Node struct {
	Type        string
	Description string
	Default     any

	Properties map[string]*Node // of an object with fixed keys
	Required   []string
	Values     *Node `json:"-"` // of a map, whose keys are the user's
	Items      *Node // of an array

	Enum                 []string
	Pattern              string
	Minimum, Maximum     *int64
	MinLength, MaxLength *int
	MinItems, MaxItems   *int
	InsertionOrder       *bool

	Definition        string           `json:"-"` // the name of the definition that the node refers to
	Ref               string           `json:"$ref"`
	PatternProperties map[string]*Node // resolved into Values

	pattern func() *regexp.Regexp
}

// Pointers are property names, read from JSON pointers such as /properties/Name.
type Pointers []string

// UnmarshalJSON strips the pointers' prefix.
func (p *Pointers) UnmarshalJSON(data []byte) error {
	err := json.Unmarshal(data, (*[]string)(p))
	for i, pointer := range *p {
		(*p)[i] = strings.TrimPrefix(pointer, "/properties/")
	}
	return err
}

// MustParse parses one of the embedded schemas, and panics if it is broken.
func MustParse(data []byte) *Schema {
	var s Schema
	if err := json.Unmarshal(data, &s); err != nil {
		panic(fmt.Sprintf("resource schema: %v", err))
	}
	s.resolve(&s.Node)
	return &s
}

// resolve replaces each reference at or below n by its definition. Our definitions are not recursive.
func (s *Schema) resolve(n *Node) {
	if n.Ref != "" {
		name, description := strings.TrimPrefix(n.Ref, "#/definitions/"), n.Description
		*n = *s.Definitions[name]
		n.Definition = name
		if description != "" {
			n.Description = description
		}
	}
	if n.Pattern != "" {
		n.pattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(n.Pattern) })
	}
	for _, property := range n.Properties {
		s.resolve(property)
	}
	for _, values := range n.PatternProperties {
		n.Values = values
		s.resolve(values)
	}
	if n.Items != nil {
		s.resolve(n.Items)
	}
}

// Property finds a property whatever its case, and returns the schema's spelling. The node is nil if there is none.
func (n *Node) Property(key string) (string, *Node) {
	if property, ok := n.Properties[key]; ok {
		return key, property
	}
	for name, property := range n.Properties {
		if strings.EqualFold(name, key) {
			return name, property
		}
	}
	return "", nil
}

// Respell returns a decoded JSON value with its keys spelt as the schema spells them. It drops nulls and keys that
// the schema lacks, and leaves the keys of maps alone.
func (n *Node) Respell(value any) any {
	switch v := value.(type) {
	case []any:
		if n.Items == nil {
			return v
		}
		items := make([]any, len(v))
		for i, item := range v {
			items[i] = n.Items.Respell(item)
		}
		return items
	case map[string]any:
		if n.Values != nil {
			return v
		}
		object := make(map[string]any, len(v))
		for key, item := range v {
			if name, property := n.Property(key); property != nil && item != nil {
				object[name] = property.Respell(item)
			}
		}
		return object
	}
	return value
}
