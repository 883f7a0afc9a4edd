package sim_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/cfn-ecs/internal/sim"
)

func TestAttachReplacesEveryTaskAndDetachDrains(t *testing.T) {
	w := newWorld(t, sim.Config{})
	require.NoError(t, w.attach(w.group))
	assert.Len(t, w.describe().Deployments, 2)
	assert.InDelta(t, 90, w.finish().Seconds(), 60)
	assert.Equal(t, entries(w.group), w.primary().LoadBalancers)
	assert.Equal(t, 2, w.TargetGroup(w.group).Count(w.service, "healthy"))
	assert.Contains(t, w.events(), "(service web) has reached a steady state.")

	require.NoError(t, w.attach())
	w.until(func() bool { return w.TargetGroup(w.group).Count("", "draining") == 2 })
	assert.Greater(t, w.finish(), 300*time.Second)
	assert.Empty(t, w.TargetGroup(w.group).Targets)
	assert.Empty(t, w.describe().LoadBalancers)
}
