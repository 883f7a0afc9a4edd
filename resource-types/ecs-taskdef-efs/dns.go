package taskdef

import (
	"context"
	"slices"
	"strings"
	"time"

	"example.com/cfn-ecs/internal/awserr"
	"example.com/cfn-ecs/internal/diagnose"
	"example.com/cfn-ecs/internal/observe"
)

// dnsDelay is how long AWS says that a new mount target's name may take to resolve.
const dnsDelay = 90 * time.Second

// noteTargets works out when DNS can be relied on. EFS does not date a mount target, so one counts as new if it
// becomes ready while we watch. For one that was ready from the first, the stack may have a date; failing that, it is
// as new as its file system.
func (m *mountCheck) noteTargets(ctx context.Context) error {
	unseen := m.unseenTargets()
	var stack observe.Stack
	if len(unseen) > 0 && !m.state.Looked {
		var err error
		if stack, err = m.observer.Stack(ctx, m.StackID); awserr.Transient(err) {
			return err
		}
	}
	for _, target := range unseen {
		var resolves time.Time
		switch resource, dated := stack.Find(target.id); {
		case dated && !strings.HasSuffix(resource.Status, "_IN_PROGRESS"):
			resolves = resource.Updated.Add(dnsDelay)
		case dated || m.state.Looked || target.onNewFileSystem:
			resolves = m.Now.Add(dnsDelay)
		}
		if resolves.After(m.state.Resolves) {
			m.state.Resolves = resolves
		}
		m.state.Ready = append(m.state.Ready, target.id)
	}
	m.state.Looked = true
	return nil
}

type readyTarget struct {
	id              string
	onNewFileSystem bool
}

// unseenTargets returns the mount targets that the tasks may use, and that are ready for the first time.
func (m *mountCheck) unseenTargets() []readyTarget {
	var unseen []readyTarget
	for _, volume := range m.task.Volumes.Items {
		if volume.EFS == nil {
			continue
		}
		fs := volume.EFS.FileSystem
		for _, target := range fs.Targets.Items {
			ready := readyTarget{target.String(), fs.New == diagnose.Yes}
			if !target.Creating && m.task.MayUse(target) && !slices.Contains(m.state.Ready, ready.id) && !slices.Contains(unseen, ready) {
				unseen = append(unseen, ready)
			}
		}
	}
	return unseen
}
