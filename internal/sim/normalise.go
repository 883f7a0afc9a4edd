package sim

import (
	"cmp"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"
)

// normalise turns a request, which it may alter, into the task definition that ECS stores and reads back.
func (a *AWS) normalise(in *ecs.RegisterTaskDefinitionInput) types.TaskDefinition {
	d := types.TaskDefinition{
		Family: in.Family, ContainerDefinitions: in.ContainerDefinitions, Volumes: orEmpty(in.Volumes),
		Cpu: inUnits(in.Cpu, "vcpu"), Memory: inUnits(in.Memory, "gb"),
		TaskRoleArn: a.roleARN(in.TaskRoleArn), ExecutionRoleArn: a.roleARN(in.ExecutionRoleArn),
		NetworkMode: in.NetworkMode, IpcMode: in.IpcMode, PidMode: in.PidMode,
		EnableFaultInjection: in.EnableFaultInjection, EphemeralStorage: in.EphemeralStorage,
		InferenceAccelerators: in.InferenceAccelerators, //nolint:staticcheck // deprecated, but ECS still stores it
		PlacementConstraints:  orEmpty(in.PlacementConstraints), ProxyConfiguration: in.ProxyConfiguration,
		RequiresCompatibilities: in.RequiresCompatibilities, RuntimePlatform: in.RuntimePlatform,
		TrustedExecutionConfiguration: in.TrustedExecutionConfiguration,
		Compatibilities:               []types.Compatibility{types.CompatibilityEc2},
		RequiresAttributes:            []types.Attribute{{Name: new("com.amazonaws.ecs.capability.docker-remote-api.1.18")}},
		RegisteredBy:                  new("arn:aws:sts::" + a.config.Account + ":assumed-role/caller/session"),
	}
	if d.NetworkMode == types.NetworkModeAwsvpc && d.Cpu != nil && d.Memory != nil {
		d.Compatibilities = append(d.Compatibilities, types.CompatibilityFargate)
	}
	if a.Switches.NetworkModeEchoed {
		d.NetworkMode = cmp.Or(d.NetworkMode, types.NetworkModeBridge)
	}
	for i := range d.ContainerDefinitions {
		a.normaliseContainer(&d.ContainerDefinitions[i], d.NetworkMode)
	}
	if a.Switches.ContainersReordered {
		sortBy(d.ContainerDefinitions, func(c types.ContainerDefinition) string { return aws.ToString(c.Name) })
	}
	for _, v := range d.Volumes {
		if v.EfsVolumeConfiguration != nil {
			a.normaliseEFS(v.EfsVolumeConfiguration)
		}
	}
	return d
}

func (a *AWS) normaliseContainer(c *types.ContainerDefinition, mode types.NetworkMode) {
	c.Essential = cmp.Or(c.Essential, new(true))
	c.PortMappings, c.Environment, c.MountPoints = orEmpty(c.PortMappings), orEmpty(c.Environment), orEmpty(c.MountPoints)
	c.VolumesFrom, c.SystemControls = orEmpty(c.VolumesFrom), orEmpty(c.SystemControls)
	// ECS returns the environment in the order of a hash table.
	sortBy(c.Environment, func(e types.KeyValuePair) uint32 { return crc32.ChecksumIEEE([]byte(aws.ToString(e.Name))) })
	for i := range c.PortMappings {
		m := &c.PortMappings[i]
		m.Protocol = cmp.Or(m.Protocol, types.TransportProtocolTcp)
		if m.ContainerPort != nil && aws.ToInt32(m.HostPort) == 0 {
			m.HostPort = new(int32(0))
			if mode == types.NetworkModeAwsvpc || mode == types.NetworkModeHost {
				*m.HostPort = *m.ContainerPort
			}
		}
	}
	if h := c.HealthCheck; h != nil {
		h.Interval, h.Timeout = cmp.Or(h.Interval, new(int32(30))), cmp.Or(h.Timeout, new(int32(5)))
		h.Retries = cmp.Or(h.Retries, new(int32(3)))
	}
	if a.Switches.DefaultsEchoed {
		c.VersionConsistency = cmp.Or(c.VersionConsistency, types.VersionConsistencyEnabled)
	}
	if a.Switches.ContainersReordered {
		sortBy(c.Secrets, func(s types.Secret) string { return aws.ToString(s.Name) })
	}
}

func (a *AWS) normaliseEFS(v *types.EFSVolumeConfiguration) {
	v.RootDirectory = new(cmp.Or(aws.ToString(v.RootDirectory), "/"))
	if a.Switches.DefaultsEchoed {
		v.TransitEncryption = cmp.Or(v.TransitEncryption, types.EFSTransitEncryptionDisabled)
		if auth := v.AuthorizationConfig; auth != nil {
			auth.Iam = cmp.Or(auth.Iam, types.EFSAuthorizationConfigIAMDisabled)
		}
	}
}

func (a *AWS) roleARN(role *string) *string {
	if name := aws.ToString(role); name != "" && !strings.HasPrefix(name, "arn:") {
		return new("arn:aws:iam::" + a.config.Account + ":role/" + name)
	}
	return optional(aws.ToString(role))
}

// inUnits turns "1 vCPU" or "0.5GB" into CPU units or MiB. It leaves anything else as it is.
func inUnits(size *string, unit string) *string {
	number, ok := strings.CutSuffix(strings.ToLower(aws.ToString(size)), unit)
	if n, err := strconv.ParseFloat(strings.TrimSpace(number), 64); ok && err == nil {
		return new(strconv.Itoa(int(n * 1024)))
	}
	return optional(aws.ToString(size))
}

func orEmpty[T any](items []T) []T {
	if items == nil {
		return []T{}
	}
	return items
}

func sortBy[T any, K cmp.Ordered](items []T, key func(T) K) {
	slices.SortStableFunc(items, func(x, y T) int { return cmp.Compare(key(x), key(y)) })
}
