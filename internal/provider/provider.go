// Package provider speaks version 2.0.0 of CloudFormation's resource provider protocol on behalf of a type's handlers.
//
// It is lenient in what it reads and strict in what it answers. Handlers never sleep: each invocation observes, takes
// one step and returns an Event. Any invocation may be replayed with the previous state, and any operation may be
// abandoned.
package provider

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"time"

	"example.com/cfn-ecs/internal/schema"
)

// Action is what CloudFormation asks for.
type Action string

// The five actions.
const (
	Create Action = "CREATE"
	Read   Action = "READ"
	Update Action = "UPDATE"
	Delete Action = "DELETE"
	List   Action = "LIST"
)

// Handlers are a type's five handlers. State is what an operation remembers between invocations, zero at first.
// Changes to it are kept when the handler returns Again or a transient error. It is stored as JSON, and a later
// release must be able to read it.
type Handlers[State any] interface {
	Create(context.Context, *Request, *State) (Event, error)
	Update(context.Context, *Request, *State) (Event, error)
	Delete(context.Context, *Request, *State) (Event, error)
	Read(context.Context, *Request) (Model, error)
	List(context.Context, *Request) (Page, error)
}

// Model is a resource's properties, as decoded JSON.
type Model map[string]any

// Decode fills a struct from the model, matching names whatever their case. Fields that the model lacks are left alone.
func (m Model) Decode(into any) error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, into)
}

// Page is one page of a listing. NextToken is empty on the last.
type Page struct {
	Models    []Model
	NextToken string
}

// Event is the outcome of a step that did not fail.
type Event struct {
	done    bool
	model   Model
	delay   time.Duration
	message string
}

// Done ends an operation. The runtime adds the identifier and strips write-only properties. Delete passes nil.
func Done(model Model) Event { return Event{done: true, model: model} }

// Again asks for another invocation after delay, and says what the operation is waiting for.
func Again(delay time.Duration, format string, args ...any) Event {
	return Event{delay: delay, message: fmt.Sprintf(format, args...)}
}

// Resource is a resource type behind the protocol. It is a lambda.Handler.
type Resource struct {
	Schema *schema.Schema
	Log    io.Writer // where log lines go besides the provider log group; nil for nowhere

	now    func() time.Time
	handle func(context.Context, *Request) (response, error)
}

// New puts handlers behind the protocol. now is the clock of the AWS that they act on.
func New[State any](s *schema.Schema, handlers Handlers[State], now func() time.Time) *Resource {
	steps := map[Action]func(context.Context, *Request, *State) (Event, error){
		Create: handlers.Create, Update: handlers.Update, Delete: handlers.Delete,
	}
	handle := func(ctx context.Context, r *Request) (response, error) {
		switch r.Action {
		case Read:
			model, err := handlers.Read(ctx, r)
			return r.succeeded(model), err
		case List:
			page, err := handlers.List(ctx, r)
			return r.listed(page), err
		}
		var state State
		if err := r.memory.load(&state); err != nil {
			return response{}, err
		}
		event, err := steps[r.Action](ctx, r, &state)
		return r.stepped(event, err, &state)
	}
	return &Resource{Schema: s, now: now, handle: handle}
}

// Request is one invocation.
type Request struct {
	Action    Action
	Token     string // the same throughout an operation
	Region    string
	Account   string
	StackID   string // empty outside a stack
	LogicalID string
	Rollback  bool   // this Update undoes another: Desired holds the old properties, and Previous the attempted ones
	NextToken string // for List

	// Desired is valid for Create and Update. Elsewhere, and in Previous, whatever could not be coerced is left out.
	// Outside Create and List it holds the identifier, and may hold nothing more.
	Desired, Previous            Model
	StackTags, PreviousStackTags map[string]string

	Now     time.Time // when this invocation began
	Started time.Time // when the operation began

	// Deadline is when transient errors stop being retried. A handler with a wait of its own moves it, before its
	// first call in each invocation.
	Deadline time.Time

	// Log goes to the provider log group. Never give it properties: they may hold secrets.
	Log *slog.Logger

	schema *schema.Schema
	memory memory
	caller session
}

// Claim says that the resource with this identifier is ours, so that a rollback deletes it. Every later answer of the
// operation carries the identifier. Create must claim within 60 s, and never what is not its own.
func (r *Request) Claim(identifier Model) { r.memory.Identifier = identifier }

// Claimed returns the identifier, or nil if Create has not claimed one yet.
func (r *Request) Claimed() Model { return r.memory.Identifier }
