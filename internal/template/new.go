package template

// The nodes made here have no position: their Line is 0.

// NewScalar returns a string.
func NewScalar(text string) *Node { return &Node{Kind: Scalar, Text: text} }

// NewList returns a list.
func NewList(items ...*Node) *Node { return &Node{Kind: List, Items: items} }

// NewMap returns a mapping.
func NewMap(fields ...Field) *Node { return &Node{Kind: Map, Fields: fields} }

// NewField returns an entry for a mapping.
func NewField(key string, value *Node) Field { return Field{Key: NewScalar(key), Value: value} }

// NewCall returns a call of an intrinsic function, such as "Ref" or "Fn::Sub".
func NewCall(function string, argument *Node) *Node { return NewMap(NewField(function, argument)) }
