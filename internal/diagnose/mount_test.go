package diagnose

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/cfn-ecs/internal/finding"
)

// mountScene is a Fargate task in two zones that mounts one file system soundly, until a case edits it.
type mountScene struct {
	Task
	*EFSVolume
}

const (
	sceneFileSystemARN  = "arn:aws:elasticfilesystem:eu-west-1:111122223333:file-system/fs-1"
	sceneAccessPointARN = "arn:aws:elasticfilesystem:eu-west-1:111122223333:access-point/fsap-1"
	sceneRoleARN        = "arn:aws:iam::111122223333:role/app"
)

func sceneSubnet(id, zone, cidr string) Subnet {
	return Subnet{ID: Known(id), VPC: Known("vpc-1"), Zone: Known("eu-west-1" + zone), ZoneID: Known("az-" + zone), CIDR: Known(cidr)}
}

func nfsWith(group string) Permit {
	return Permit{Protocol: Known("tcp"), From: Have(2049), To: Have(2049), Group: Known(group)}
}

func cidrPermit(protocol string, from, to int, cidr string) Permit {
	return Permit{Protocol: Known(protocol), From: Have(from), To: Have(to), CIDR: Known(cidr)}
}

type sceneEdit = func(*mountScene)

func newMountScene(edits ...sceneEdit) *mountScene {
	target := func(id string, subnet Subnet) MountTarget {
		return MountTarget{ID: Known(id), Subnet: subnet, Groups: All(SecurityGroup{ID: Known("sg-store"), Ingress: All(nfsWith("sg-tasks"))})}
	}
	volume := &EFSVolume{
		AccessPoint: AccessPoint{ID: Known("")}, RootDirectory: Known(""), TLS: No, IAM: No, TLSPort: Have(0),
		FileSystem: FileSystem{
			ID: Known("fs-1"), ARN: Known(sceneFileSystemARN), Exists: Yes, State: Known("available"),
			New: No, Replica: No, OneZone: No, Policy: NoPolicy{},
			Targets: All(
				target("fsmt-a", sceneSubnet("subnet-store-a", "a", "10.0.8.0/24")),
				target("fsmt-b", sceneSubnet("subnet-store-b", "b", "10.0.9.0/24")),
			),
		},
	}
	s := &mountScene{EFSVolume: volume, Task: Task{
		Subject: "Task", NetworkMode: Known("awsvpc"), Role: Known(sceneRoleARN), OS: Known(""),
		Compatibilities: All(Known("FARGATE")), PlatformVersion: Known("LATEST"),
		Volumes:     All(Volume{Path: "Volumes[0]", Name: Known("data"), EFS: volume}),
		MountPoints: All(MountPoint{Path: "ContainerDefinitions[0].MountPoints[0]", Volume: Known("data"), ReadOnly: No}),
		Network: Endpoint{
			Subnets: All(sceneSubnet("subnet-a", "a", "10.0.0.0/24"), sceneSubnet("subnet-b", "b", "10.0.1.0/24")),
			Groups:  All(SecurityGroup{ID: Known("sg-tasks"), Egress: All(AllowAll)}),
		},
		DNS:  DNS{VPC: Known("vpc-1"), Support: Yes, Hostnames: Yes, Amazon: Yes},
		ACLs: map[Value]ACL{},
	}}
	for _, subnet := range []string{"a", "b", "store-a", "store-b"} {
		open := []ACLEntry{{AllowAll, true}, {AllowAll, false}}
		s.ACLs[Known("subnet-"+subnet)] = ACL{ID: Known("acl-" + subnet), Inbound: open, Outbound: open}
	}
	allOf(edits...)(s)
	return s
}

func allOf(edits ...sceneEdit) sceneEdit {
	return func(s *mountScene) {
		for _, edit := range edits {
			if edit != nil {
				edit(s)
			}
		}
	}
}

func withTLS(s *mountScene)       { s.TLS = Yes }
func withIAM(s *mountScene)       { s.TLS, s.IAM = Yes, Yes }
func withCustomDNS(s *mountScene) { s.DNS.Amazon = No }
func withReadOnly(s *mountScene)  { s.MountPoints.Items[0].ReadOnly = Yes }

func withAccessPoint(s *mountScene) {
	s.TLS, s.AccessPoint = Yes, AccessPoint{
		ID: Known("fsap-1"), ARN: Known(sceneAccessPointARN), Exists: Yes, State: Known("available"), FileSystem: Known("fs-1"),
		Directory: Known("/app"), Creates: Yes, OwnerUID: Have(1000), OwnerGID: Have(1000), Mode: Known("750"), Unmade: Yes,
		ForcesUser: Yes, UID: Have(1000), GIDs: All(Have(1000)),
	}
}

func throughAccessPoint(edit func(*AccessPoint)) sceneEdit {
	return allOf(withAccessPoint, func(s *mountScene) { edit(&s.AccessPoint) })
}

func eachTarget(edit func(*MountTarget)) sceneEdit {
	return func(s *mountScene) {
		for i := range s.FileSystem.Targets.Items {
			edit(&s.FileSystem.Targets.Items[i])
		}
	}
}

func withIngress(permits ...Permit) sceneEdit {
	return eachTarget(func(m *MountTarget) { m.Groups.Items[0].Ingress = All(slices.Clone(permits)...) })
}

func withEgress(permits ...Permit) sceneEdit {
	return func(s *mountScene) {
		s.Network.Groups = All(SecurityGroup{ID: Known("sg-tasks"), Egress: All(slices.Clone(permits)...)})
	}
}

func withACL(subnet string, outbound bool, entries ...ACLEntry) sceneEdit {
	return func(s *mountScene) {
		acl, all := s.ACLs[Known(subnet)], append(slices.Clone(entries), ACLEntry{AllowAll, false})
		if outbound {
			acl.Outbound = all
		} else {
			acl.Inbound = all
		}
		s.ACLs[Known(subnet)] = acl
	}
}

func withOneTarget(s *mountScene) {
	s.FileSystem.Targets.Items = s.FileSystem.Targets.Items[:min(1, len(s.FileSystem.Targets.Items))]
}

func withOneZone(s *mountScene) {
	withOneTarget(s)
	s.FileSystem.OneZone, s.FileSystem.Location = Yes, Subnet{Zone: Known("eu-west-1a"), ZoneID: Known("az-a")}
}

func inOneSubnet(s *mountScene) {
	s.Network.Subnets.Items = s.Network.Subnets.Items[:min(1, len(s.Network.Subnets.Items))]
}

func withSecondVolume(firstPort, secondPort int) sceneEdit {
	return func(s *mountScene) {
		s.TLS, s.TLSPort = Yes, Have(firstPort)
		second := *s.EFSVolume
		second.TLSPort = Have(secondPort)
		s.Volumes.Items = append(s.Volumes.Items, Volume{Path: "Volumes[1]", Name: Known("logs"), EFS: &second})
		s.MountPoints.Items = append(s.MountPoints.Items, MountPoint{Volume: Known("logs"), ReadOnly: No})
	}
}

func withPolicy(statements ...string) sceneEdit {
	return func(s *mountScene) {
		s.FileSystem.Policy = nil
		if err := json.Unmarshal([]byte(`{"Statement": [`+strings.Join(statements, ",")+`]}`), &s.FileSystem.Policy); err != nil {
			panic(err)
		}
	}
}

// mountCase is a fault, what is said of it, and an edit that makes its sound twin.
type mountCase struct {
	name     string
	fault    sceneEdit
	rule     string
	severity finding.Severity
	says     string
	mend     sceneEdit // applied after the fault; nil when the scene itself is the twin
	pends    bool      // while a stack is at work
}

func notable(task Task) []finding.Finding {
	return finding.With(Mounts(task), finding.Error, finding.Warning, finding.Pending)
}

func TestASoundMountPassesAllButWhatIsNeverLookedAt(t *testing.T) {
	findings := Mounts(newMountScene(withAccessPoint).Task)
	unchecked := finding.With(findings, finding.NotChecked)
	require.Len(t, unchecked, 1)
	assert.Equal(t, RuleEFSRoute, unchecked[0].Rule)
	assert.Len(t, finding.With(findings, finding.Pass), len(findings)-1)
	assert.Empty(t, Mounts(Task{}))
}

func TestEachMountFaultAndItsSoundTwin(t *testing.T) {
	for _, c := range mountCases() {
		t.Run(c.name, func(t *testing.T) {
			scene := newMountScene(c.fault)
			found := notable(scene.Task)
			if c.severity == finding.NotChecked {
				require.Empty(t, found)
				found = slices.DeleteFunc(Mounts(scene.Task), func(f finding.Finding) bool { return f.Rule != c.rule })
			}
			require.Len(t, found, 1)
			assert.Equal(t, []any{c.rule, c.severity, "Task"}, []any{found[0].Rule, found[0].Severity, found[0].Subject})
			assert.Contains(t, found[0].Text(), c.says)
			if c.severity == finding.Error || c.severity == finding.Warning {
				assert.NotEmpty(t, found[0].Fix)
			}

			scene.Changing = true
			assert.Equal(t, c.pends || c.severity == finding.Pending, len(MountWaits(scene.Task)) == 1, "pending while a stack is at work")
			assert.Equal(t, c.severity == finding.Error && !c.pends, len(finding.With(Mounts(scene.Task), finding.Error)) == 1)

			if c.mend != nil {
				assert.Empty(t, notable(newMountScene(c.fault, c.mend).Task), "the sound twin")
			}
		})
	}
}

func TestAnIDThatEFSDoesNotKnowIsPendingOnlyWhileReadsMayLag(t *testing.T) {
	scene := newMountScene(func(s *mountScene) { s.FileSystem.Exists, s.Lagging = No, true })
	waits := MountWaits(scene.Task)
	require.Len(t, waits, 1)
	assert.Empty(t, waits[0].On, "nothing in a stack would end this wait")
}

func TestAVolumeThatNoContainerMountsNeverFails(t *testing.T) {
	scene := newMountScene(withIngress(), func(s *mountScene) { s.MountPoints = All[MountPoint]() })
	for _, scene.Changing = range []bool{false, true} {
		found := notable(scene.Task)
		require.Len(t, found, 1)
		assert.Equal(t, finding.Warning, found[0].Severity)
	}
}

func TestASharedFileSystemIsReportedOnceAndAsFirmlyAsItsMountedVolume(t *testing.T) {
	scene := newMountScene(withIngress(), withSecondVolume(0, 0), func(s *mountScene) { s.MountPoints.Items = s.MountPoints.Items[1:] })
	found := notable(scene.Task)
	require.Len(t, found, 1)
	assert.Equal(t, finding.Error, found[0].Severity)
	assert.Equal(t, "Volumes[1].EFSVolumeConfiguration.FilesystemId", found[0].Path)
}

func TestMountsOnATemplatesSymbols(t *testing.T) {
	parameter := Subnet{ID: Symbol("SubnetId", "SubnetId")}
	template := func(source Value) sceneEdit {
		return func(s *mountScene) {
			s.DNS, s.ACLs = DNS{}, nil
			s.Network = Endpoint{Subnets: All(parameter), Groups: All(SecurityGroup{ID: Declared("Tasks"), Egress: All(AllowAll)})}
			permit := nfsWith("")
			permit.Group = source
			s.FileSystem.Targets = All(MountTarget{Subnet: parameter, Groups: All(SecurityGroup{ID: Declared("Store"), Ingress: All(permit)})})
		}
	}
	assert.Empty(t, notable(newMountScene(template(Declared("Tasks"))).Task))
	found := finding.With(Mounts(newMountScene(template(Declared("Balancer"))).Task), finding.Error)
	require.Len(t, found, 1)
	assert.Contains(t, found[0].Text(), "Security group Store of file system fs-1 does not let in TCP 2049 from Tasks.")
}
