package main

import (
	"bytes"
	_ "embed"
	"text/template"
)

//go:embed stack.yaml.tmpl
var stackText string

// A stack is a generated template: shared network, storage and load balancer, and services that use all three.
type stack struct {
	Services int
	Native   bool // native types in the right order, in place of ours
	Release  int  // the images' tag
}

// stackOf returns the stack with our types that has this many resources.
func stackOf(resources int) stack {
	const shared, perService = 15, 5
	return stack{Services: (resources - shared) / perService, Release: 1}
}

func (s stack) text() []byte {
	var text bytes.Buffer
	if err := template.Must(template.New("").Parse(stackText)).Execute(&text, s); err != nil {
		panic(err)
	}
	return text.Bytes()
}
