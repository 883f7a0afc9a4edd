package sim

import (
	"container/heap"
	"math"
	"time"
)

// An instant is the time since the simulation began.
type instant = time.Duration

const (
	always instant = math.MinInt64
	never  instant = math.MaxInt64
)

type clock struct {
	now       instant
	queue     eventQueue
	scheduled uint64
}

type event struct {
	at    instant
	order uint64
	run   func()
}

type eventQueue []*event

func (q eventQueue) Len() int      { return len(q) }
func (q eventQueue) Swap(i, j int) { q[i], q[j] = q[j], q[i] }
func (q eventQueue) Less(i, j int) bool {
	return q[i].at < q[j].at || q[i].at == q[j].at && q[i].order < q[j].order
}
func (q *eventQueue) Push(e any) { *q = append(*q, e.(*event)) }
func (q *eventQueue) Pop() any {
	last := (*q)[len(*q)-1]
	*q = (*q)[:len(*q)-1]
	return last
}

// Now is the virtual time. Calls take none of it.
func (a *AWS) Now() time.Time { return a.time(a.now) }

// After runs f when d has passed on the virtual clock. Functions due at the same time run in the order given.
func (a *AWS) After(d time.Duration, f func()) {
	a.scheduled++
	heap.Push(&a.queue, &event{at: a.now + max(d, 0), order: a.scheduled, run: f})
}

// Step moves the clock to the next event and runs it. It reports false when there is none, which never happens while
// a service keeps replacing its tasks.
func (a *AWS) Step() bool {
	if len(a.queue) == 0 {
		return false
	}
	next := heap.Pop(&a.queue).(*event)
	a.now = next.at
	next.run()
	return true
}

// Advance moves the clock on by d, and runs all that falls due.
func (a *AWS) Advance(d time.Duration) {
	end := a.now + d
	for len(a.queue) > 0 && a.queue[0].at <= end {
		a.Step()
	}
	a.now = max(a.now, end)
}

// Between draws a seeded duration from least to most, and applies Config.Scale.
func (a *AWS) Between(least, most time.Duration) time.Duration {
	d := float64(least) + a.timing.Float64()*float64(most-least)
	return time.Duration(d * a.config.Scale).Round(time.Millisecond)
}

func (a *AWS) time(t instant) time.Time { return a.config.Start.Add(max(t, -365*24*time.Hour)) }

// timeIfPast is the timestamp t as a reader at the given instant sees it.
func (a *AWS) timeIfPast(t, reader instant) *time.Time {
	if t > reader {
		return nil
	}
	return new(a.time(t))
}

// A span is the range of a duration that AWS chooses. docs/simulator.md lists them.
type span struct{ least, most time.Duration }

var (
	schedulerReaction   = span{2 * time.Second, 10 * time.Second}
	taskProvisioning    = span{15 * time.Second, 45 * time.Second}
	appStartUp          = span{1 * time.Second, 4 * time.Second}
	uncheckedTaskProof  = span{40 * time.Second, 40 * time.Second}
	taskShutdown        = span{5 * time.Second, 30 * time.Second}
	launchBackoff       = span{5 * time.Second, 10 * time.Second}
	alarmBake           = span{3 * time.Minute, 5 * time.Minute}
	targetRegistration  = span{5 * time.Second, 15 * time.Second}
	associationLag      = span{5 * time.Second, 45 * time.Second}
	balancerProvision   = span{2 * time.Minute, 3 * time.Minute}
	fileSystemChange    = span{3 * time.Second, 10 * time.Second}
	mountTargetCreation = span{60 * time.Second, 100 * time.Second}
	mountTargetDeletion = span{15 * time.Second, 40 * time.Second}
)

func (a *AWS) draw(s span) time.Duration { return a.Between(s.least, s.most) }
