// Package diagnose holds the rules: pure functions from facts to findings.
//
// A fact is known, symbolic or unknown, and the zero value of every fact is unknown. Making a fact unknown never adds
// an error. The handlers and doctor take their facts from AWS, and check takes them from a template.
package diagnose

import (
	"fmt"
	"strings"
)

// Truth is yes, no, or Maybe when the facts do not tell.
type Truth int8

// The order makes And the minimum and Or the maximum.
const (
	No    Truth = -1
	Maybe Truth = 0
	Yes   Truth = 1
)

// Is turns a known answer into a Truth.
func Is(b bool) Truth {
	if b {
		return Yes
	}
	return No
}

// And is No if either is, and Yes if both are.
func (t Truth) And(u Truth) Truth { return min(t, u) }

// Or is Yes if either is, and No if both are.
func (t Truth) Or(u Truth) Truth { return max(t, u) }

// Not leaves Maybe alone.
func (t Truth) Not() Truth { return -t }

// Value is a string that may be known, symbolic or unknown. Values are comparable, so they can key a map; to ask
// whether two name the same thing, use Same.
type Value struct{ space, text string }

const (
	literal  = "literal"
	declared = "declared"
)

// Known is a string whose text we have.
func Known(text string) Value { return Value{literal, text} }

// Declared is the id of a resource that the template creates, and so differs from any id that comes from outside.
func Declared(logicalID string) Value { return Value{declared, logicalID} }

// Symbol is a value known only by name. Within one space, different names are different values, as with the indexes
// of one Fn::GetAZs; nothing is known across spaces. A parameter or an import is alone in a space of its own.
func Symbol(space, name string) Value { return Value{"symbol " + space, name} }

// Text returns a known value's text.
func (v Value) Text() (string, bool) {
	if v.space != literal {
		return "", false
	}
	return v.text, true
}

// Unknown reports whether nothing at all is known of v.
func (v Value) Unknown() bool { return v == Value{} }

// Same says whether two values are equal.
func (v Value) Same(w Value) Truth {
	switch {
	case v.Unknown() || w.Unknown():
		return Maybe
	case v.space == w.space:
		return Is(v.text == w.text)
	case v.space == declared || w.space == declared:
		return No
	}
	return Maybe
}

// Is says whether v has the given text.
func (v Value) Is(text string) Truth {
	if v.space != literal {
		return Maybe
	}
	return Is(v.text == text)
}

// String names the value in a message.
func (v Value) String() string {
	if v.Unknown() {
		return "(unknown)"
	}
	return v.text
}

// Fact is a number, or any other plain value, that may be unknown.
type Fact[T any] struct {
	Value T
	Known bool
}

// Have is a known Fact.
func Have[T any](value T) Fact[T] { return Fact[T]{value, true} }

func (f Fact[T]) String() string {
	if !f.Known {
		return "(unknown)"
	}
	return fmt.Sprint(f.Value)
}

// List is a collection. Absence from it proves nothing unless it is Complete.
type List[T any] struct {
	Items    []T
	Complete bool
}

// All is a complete List.
func All[T any](items ...T) List[T] { return List[T]{items, true} }

// Any says whether some item, seen or not, passes the test.
func (l List[T]) Any(test func(T) Truth) Truth {
	answer := Maybe
	if l.Complete {
		answer = No
	}
	for _, item := range l.Items {
		answer = answer.Or(test(item))
	}
	return answer
}

// Every says whether all items, seen or not, pass the test.
func (l List[T]) Every(test func(T) Truth) Truth {
	return l.Any(func(item T) Truth { return test(item).Not() }).Not()
}

// maxNamed bounds a list in a message.
const maxNamed = 6

// Names lists things in a sentence: "a", "a and b", "a, b and c". It counts those that would make it long.
func Names[T any](things []T) string {
	var names []string
	for _, thing := range things[:min(len(things), maxNamed)] {
		names = append(names, fmt.Sprint(thing))
	}
	if len(things) > maxNamed {
		names = append(names, fmt.Sprintf("%d more", len(things)-maxNamed))
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " and " + names[last]
	}
	return strings.Join(names, "")
}
