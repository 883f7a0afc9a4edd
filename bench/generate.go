package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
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

// These fill CloudFormation's limit of 500 resources.
var (
	fullStack       = stack{Services: 97}
	fullNativeStack = stack{Services: 121, Native: true}
)

// next is the same stack with new images.
func (s stack) next() stack {
	s.Release++
	return s
}

func (s stack) text() []byte {
	var text bytes.Buffer
	if err := template.Must(template.New("").Parse(stackText)).Execute(&text, s); err != nil {
		panic(err)
	}
	return text.Bytes()
}

// file writes the template, and returns its path.
func (s stack) file() string {
	path := inWorkDir(fmt.Sprintf("%d-services-native-%t-release-%d.yaml", s.Services, s.Native, s.Release))
	if err := os.WriteFile(path, s.text(), 0o644); err != nil {
		panic(err)
	}
	return path
}
