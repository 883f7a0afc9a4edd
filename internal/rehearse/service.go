package rehearse

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/ecs/types"

	"example.com/cfn-ecs/internal/sim"
	"example.com/cfn-ecs/internal/template"
)

const (
	// serviceTimeout is how long the native type waits for a deployment.
	serviceTimeout = 3 * time.Hour
	// maxTasks bounds the cost of a service. At this count the deployment's percentages still come out exactly.
	maxTasks = 100
)

var errTimedOut = errors.New("Resource timed out waiting for completion.")

var clusterKind = &kind{
	createOnly: []string{"ClusterName"},
	seconds:    3,
	create: func(j *job, r *resource) error {
		r.physical = j.name(r.properties.Get("ClusterName"))
		r.attributes = map[string]template.Value{"Arn": template.Text(j.aws.CreateCluster(r.physical))}
		return nil
	},
	remove: func(j *job, r *resource) error { return j.aws.DeleteCluster(r.physical) },
}

var serviceKind = &kind{
	createOnly: []string{"Cluster", "LaunchType", "Role", "SchedulingStrategy", "ServiceName"},
	sameAsRef:  []string{"ServiceArn"},
	create: func(j *job, r *resource) (err error) {
		spec := j.service(r.properties, 1)
		spec.Name = j.name(r.properties.Get("ServiceName"))
		if r.physical, err = j.aws.CreateService(spec); err != nil {
			return err
		}
		r.attributes = map[string]template.Value{"Name": template.Text(spec.Name)}
		j.clusters[r.physical], j.clusters[spec.Name] = spec.Cluster, spec.Cluster
		return j.awaitDeployment(r.physical)
	},
	update: func(j *job, r, _ *resource) error {
		if err := j.aws.ChangeService(r.physical, j.service(r.properties, j.aws.Service(r.physical).Spec.DesiredCount)); err != nil {
			return err
		}
		return j.awaitDeployment(r.physical)
	},
	remove: func(j *job, r *resource) error {
		j.waiting("Waiting for the tasks to drain and stop")
		return j.aws.DeleteService(r.physical)
	},
}

// service reads a service's properties. count is what an absent DesiredCount means.
func (j *job) service(p template.Value, count int32) sim.ServiceSpec {
	network, deployment := p.Get("NetworkConfiguration", "AwsvpcConfiguration"), p.Get("DeploymentConfiguration")
	breaker := deployment.Get("DeploymentCircuitBreaker")
	spec := sim.ServiceSpec{
		Cluster:        "default",
		TaskDefinition: j.ref(outsideDefinition, p.Get("TaskDefinition")),
		DesiredCount:   count,
		Subnets:        j.refs("subnet-", network.Get("Subnets")),
		SecurityGroups: j.refs("sg-", network.Get("SecurityGroups")),
		GracePeriod:    seconds(p.Get("HealthCheckGracePeriodSeconds")),
		Controller:     types.DeploymentControllerType(p.Get("DeploymentController", "Type").Text),
		Strategy:       types.DeploymentStrategy(deployment.Get("Strategy").Text),
		CircuitBreaker: isTrue(breaker.Get("Enable")),
		Rollback:       isTrue(breaker.Get("Rollback")),
	}
	if cluster := p.Get("Cluster"); cluster.Kind != template.Absent {
		spec.Cluster = j.ref("outside-", cluster)
	}
	if isTrue(deployment.Get("Alarms", "Enable")) {
		spec.Alarms = []string{"quiet"} // they never ring here, but the deployment waits to see
	}
	if desired, ok := optionalNumber(p.Get("DesiredCount")); ok {
		spec.DesiredCount = min(max(desired, 0), maxTasks)
	}
	// The percentages can stall a deployment, or stop every task, but only together with the real count.
	least, most := deployment.Get("MinimumHealthyPercent"), deployment.Get("MaximumPercent")
	if !slices.ContainsFunc([]template.Value{p.Get("DesiredCount"), least, most}, isUnknown) && p.Get("DesiredCount").Kind != template.Absent {
		spec.MaximumPercent = number(most)
		if percent, ok := optionalNumber(least); ok {
			spec.MinimumHealthyPercent = &percent
		}
	}
	spec.LoadBalancers, _ = j.entries(p.Get("LoadBalancers"), spec.TaskDefinition)
	return spec
}

// entries reads a list of load balancers: nil if it is absent, which keeps the live ones, and empty for [], which
// removes them. It leaves out an entry that cannot be simulated, and reports whether it left out none.
func (j *job) entries(list template.Value, definition string) (entries []sim.Entry, all bool) {
	if list.Kind != template.List {
		return nil, false
	}
	entries = []sim.Entry{}
	for _, item := range list.Items {
		group, name := item.Get("TargetGroupArn"), item.Get("ContainerName")
		port, known := optionalNumber(item.Get("ContainerPort"))
		if group.Kind == template.Absent || !known { // a Classic Load Balancer, or a port that we would have to guess
			j.assumed.add(aboutResources, j.id)
			continue
		}
		entry := sim.Entry{TargetGroupARN: j.ref(outsideGroup, group), ContainerName: j.text(name), ContainerPort: port}
		if isUnknown(name) {
			entry.ContainerName = cmp.Or(j.containerWith(port, definition), entry.ContainerName)
		}
		entries = append(entries, entry)
	}
	return entries, len(entries) == len(list.Items)
}

func (j *job) containerWith(port int32, definition string) string {
	if d, _ := j.aws.TaskDefinition(definition); d != nil {
		for _, container := range d.ContainerDefinitions {
			if slices.ContainsFunc(container.PortMappings, func(m types.PortMapping) bool { return aws.ToInt32(m.ContainerPort) == port }) {
				return aws.ToString(container.Name)
			}
		}
	}
	return ""
}

// awaitDeployment follows a service as the native type does: to the end of its newest deployment, or for three hours.
func (j *job) awaitDeployment(arn string) error {
	start, before := j.aws.Now(), j.aws.Service(arn)
	ours, lastFailure := before.Deployments[0], before.LastFailure
	for {
		if err := j.pause(5, 15); err != nil {
			return err
		}
		state := j.aws.Service(arn)
		primary := state.Deployments[0]
		if state.LastFailure != lastFailure {
			lastFailure = state.LastFailure
			j.waiting("A task failed: " + lastFailure)
		}
		cause := ""
		if lastFailure != "" {
			cause = " The last task to fail: " + lastFailure
		}
		switch {
		case primary.Rollout == types.DeploymentRolloutStateFailed || primary.Created.Before(ours.Created):
			return errors.New("Error occurred during operation 'ECS Deployment Circuit Breaker was triggered'." + cause)
		case primary.Rollout == types.DeploymentRolloutStateCompleted && primary.Running == state.Spec.DesiredCount:
			return nil
		case j.aws.Now().Sub(start) > serviceTimeout:
			return fmt.Errorf("%w%s", errTimedOut, cause)
		case primary.Running < state.Spec.DesiredCount:
			j.waiting("Waiting for tasks to start")
		case len(state.Deployments) > 1:
			j.waiting("Waiting for the new tasks to prove healthy, and the old ones to drain")
		default:
			j.waiting("Waiting for the tasks to prove healthy")
		}
	}
}

// locate gives the cluster and the service of an attachment in terms that the simulator knows. It cannot tell whether
// two names from outside are the same cluster, so it takes them to be.
func (j *job) locate(p template.Value) (cluster, service string) {
	cluster, service = j.ref("outside-", p.Get("Cluster")), j.ref("outside-", p.Get("Service"))
	home, ours := j.clusters[service]
	switch {
	case ours && (!j.made[cluster] || !j.made[home]):
		return home, service
	case !ours && j.made[cluster] && !j.made[service]: // the simulator makes up services only in a cluster from outside
		return "outside-" + path.Base(cluster), service
	}
	return cluster, service
}
