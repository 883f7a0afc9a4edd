package diagnose

import (
	"slices"

	"example.com/cfn-ecs/internal/finding"
)

func mountCases() []mountCase {
	return slices.Concat(definitionCases(), storageCases(), placementCases(), reachCases(), policyCases())
}

func definitionCases() []mountCase {
	launchTypes := func(types ...Value) sceneEdit {
		return func(s *mountScene) { s.Compatibilities = All(slices.Clone(types)...) }
	}
	return []mountCase{
		{"undefined volume", func(s *mountScene) { s.MountPoints.Items[0].Volume = Known("dta") },
			RuleUndefinedVolume, finding.Error, "volume dta, which is not defined. Add it to Volumes, which has data",
			func(s *mountScene) { s.Volumes.Items = append(s.Volumes.Items, Volume{Name: Known("dta")}) }, false},
		{"access point with a root directory", allOf(withAccessPoint, func(s *mountScene) { s.RootDirectory = Known("/x") }),
			RuleEFSOptions, finding.Error, "both an access point and RootDirectory /x", func(s *mountScene) { s.RootDirectory = Known("/") }, false},
		{"access point without TLS", allOf(withAccessPoint, func(s *mountScene) { s.TLS = No }),
			RuleEFSOptions, finding.Error, "uses an access point without transit encryption", withTLS, false},
		{"IAM without TLS", func(s *mountScene) { s.IAM, s.TLS = Yes, No },
			RuleEFSOptions, finding.Error, "uses IAM without transit encryption", withTLS, false},
		{"TLS port without TLS", func(s *mountScene) { s.TLSPort, s.TLS = Have(3049), No },
			RuleEFSOptions, finding.Error, "uses a TransitEncryptionPort without", withTLS, false},
		{"IAM without a task role", allOf(withIAM, func(s *mountScene) { s.Role = Known("") }),
			RuleEFSOptions, finding.Error, "Set TaskRoleArn", func(s *mountScene) { s.Role = Declared("Role") }, false},
		{"IAM with a role from a parameter", allOf(withIAM, func(s *mountScene) { s.Role = Symbol("Role", "Role") }),
			RuleEFSOptions, finding.NotChecked, "not known", nil, false},
		{"one TLS port twice", withSecondVolume(3049, 3049),
			RuleEFSTLSPort, finding.Error, "data and logs both use TransitEncryptionPort 3049", func(s *mountScene) { s.TLSPort = Have(3050) }, false},
		{"Windows", func(s *mountScene) { s.OS = Known("WINDOWS_SERVER_2022_CORE") },
			RuleEFSPlatform, finding.Error, "Windows tasks cannot mount", func(s *mountScene) { s.OS = Known("LINUX") }, false},
		{"EXTERNAL only", launchTypes(Known("EXTERNAL")), RuleEFSPlatform, finding.Error, "EXTERNAL", launchTypes(Known("EC2")), false},
		{"EXTERNAL among others", launchTypes(Known("EC2"), Known("EXTERNAL")), RuleEFSPlatform, finding.Warning, "EXTERNAL", nil, false},
		{"old Fargate platform", func(s *mountScene) { s.PlatformVersion = Known("1.3.0") },
			RuleEFSPlatform, finding.Error, "version 1.3.0", func(s *mountScene) { s.PlatformVersion = Known("1.4.0") }, false},
	}
}

func storageCases() []mountCase {
	state := func(name string) sceneEdit { return func(s *mountScene) { s.FileSystem.State = Known(name) } }
	subdirectory := func(s *mountScene) { s.RootDirectory = Known("/grafana") }
	stranger := func(a *AccessPoint) { a.UID, a.GIDs = Have(472), All(Have(472)) }
	return []mountCase{
		{"no such file system", func(s *mountScene) { s.FileSystem = FileSystem{ID: Known("fs-1"), Exists: No} },
			RuleEFSFileSystem, finding.Error, "another account, which cannot be seen from here, opt out", nil, false},
		{"unseen file system", func(s *mountScene) { s.FileSystem = FileSystem{ID: Known("fs-1")} },
			RuleEFSFileSystem, finding.NotChecked, "cannot be seen", nil, false},
		{"file system being deleted", state("deleting"), RuleEFSFileSystem, finding.Error, "state deleting", state("updating"), false},
		{"file system in error", state("error"), RuleEFSFileSystem, finding.Error, "state error", nil, false},
		{"file system being created", state("creating"), RuleEFSFileSystem, finding.Pending, "still being created", nil, false},
		{"no such access point", throughAccessPoint(func(a *AccessPoint) { *a = AccessPoint{ID: a.ID, Exists: No} }),
			RuleEFSAccessPoint, finding.Error, "fsap-1 of volume data does not exist",
			func(s *mountScene) { s.FileSystem.Exists = Maybe }, false},
		{"access point of another file system", throughAccessPoint(func(a *AccessPoint) { a.FileSystem = Known("fs-2") }),
			RuleEFSAccessPoint, finding.Error, "belongs to file system fs-2, but volume data names fs-1", withAccessPoint, false},
		{"access point being deleted", throughAccessPoint(func(a *AccessPoint) { a.State = Known("deleting") }),
			RuleEFSAccessPoint, finding.Error, "state deleting", withAccessPoint, false},
		{"access point being created", throughAccessPoint(func(a *AccessPoint) { a.State = Known("creating") }),
			RuleEFSAccessPoint, finding.Pending, "still being created", nil, false},
		{"no CreationInfo", throughAccessPoint(func(a *AccessPoint) { a.Creates = No }),
			RuleEFSDirectory, finding.Warning, "nothing creates its directory /app", func(s *mountScene) { s.AccessPoint.Directory = Known("/") }, false},
		{"directory closed to its user", throughAccessPoint(stranger), RuleEFSDirectory, finding.Error, "user 472 may not enter",
			func(s *mountScene) { s.AccessPoint.GIDs = All(Have(472), Have(1000)) }, false},
		{"directory closed to its owner", throughAccessPoint(func(a *AccessPoint) { a.Mode = Known("0677") }),
			RuleEFSDirectory, finding.Error, "mode 0677", func(s *mountScene) { s.AccessPoint.UID = Have(0) }, false},
		{"closed directory that may exist", throughAccessPoint(func(a *AccessPoint) { stranger(a); a.Unmade = Maybe }),
			RuleEFSDirectory, finding.Warning, "may not enter", func(s *mountScene) { s.AccessPoint.Mode = Known("751") }, false},
		{"root directory", subdirectory, RuleEFSDirectory, finding.Warning, "unless the directory is already there", nil, false},
		{"root directory of a new file system", allOf(subdirectory, func(s *mountScene) { s.FileSystem.New = Yes }),
			RuleEFSDirectory, finding.Warning, "is new, so the directory is probably missing", nil, false},
		{"replica", func(s *mountScene) { s.FileSystem.Replica = Yes }, RuleEFSReadOnly, finding.Warning, "read-only replica", withReadOnly, false},
		{"forced user on EC2", allOf(withAccessPoint, func(s *mountScene) { s.Compatibilities = All(Known("EC2")) }),
			RuleEFSOwnership, finding.Warning, "acts as user 1000", func(s *mountScene) { s.AccessPoint.UID = Have(0) }, false},
	}
}

func placementCases() []mountCase {
	noHostnames := func(s *mountScene) { s.DNS.Hostnames = No }
	creatingInB := eachTarget(func(m *MountTarget) { m.Creating = m.ID == Known("fsmt-b") })
	return []mountCase{
		{"no mount target", func(s *mountScene) { s.FileSystem.Targets = All[MountTarget]() },
			RuleEFSMountTarget, finding.Error, "has no mount target.", func(s *mountScene) { s.FileSystem.Targets.Complete = false }, true},
		{"mount target being created", creatingInB, RuleEFSMountTarget, finding.Pending, "target fsmt-b of file system fs-1 is", inOneSubnet, false},
		{"mount targets being created", eachTarget(func(m *MountTarget) { m.Creating = true }),
			RuleEFSMountTarget, finding.Pending, "targets fsmt-a and fsmt-b of file system fs-1 are", nil, false},
		{"zone without a mount target", withOneTarget, RuleEFSZone, finding.Error, "subnet-b (eu-west-1b)", inOneSubnet, true},
		{"zone without a mount target, custom DNS", allOf(withOneTarget, withCustomDNS), RuleEFSZone, finding.Warning, "subnet-b", nil, false},
		{"zones of the same names in another account", eachTarget(func(m *MountTarget) { m.Subnet.ID, m.Subnet.ZoneID = Known("subnet-c"), Known("az-c") }),
			RuleEFSZone, finding.Error, "subnets subnet-a (eu-west-1a) and subnet-b", nil, true},
		{"tasks outside the One Zone", withOneZone, RuleEFSZone, finding.Error, "One Zone, in eu-west-1a", inOneSubnet, false},
		{"unknown subnets", allOf(withOneTarget, func(s *mountScene) { s.Network.Subnets = List[Subnet]{} }),
			RuleEFSZone, finding.NotChecked, "not known", nil, false},
		{"another VPC", eachTarget(func(m *MountTarget) { m.Subnet.ID, m.Subnet.VPC = Known("subnet-far"), Known("vpc-2") }),
			RuleEFSVPC, finding.Warning, "in VPC vpc-2, but the tasks run in vpc-1", nil, false},
		{"no DNS hostnames", noHostnames, RuleEFSVPCDNS, finding.Error, "Set EnableDnsHostnames to true", nil, true},
		{"no DNS support", func(s *mountScene) { s.DNS.Support = No }, RuleEFSVPCDNS, finding.Error, "EnableDnsSupport off", nil, true},
		{"no DNS hostnames, custom DNS", allOf(noHostnames, withCustomDNS), RuleEFSVPCDNS, finding.Warning, "off", nil, false},
		{"custom DNS", withCustomDNS, RuleEFSVPCDNS, finding.NotChecked, "resolvers of its own", nil, false},
	}
}

func reachCases() []mountCase {
	const closed = "Security group sg-store of file system fs-1 does not let in TCP 2049 from sg-tasks."
	bridge := func(s *mountScene) { s.NetworkMode = Known("bridge") }
	noGroups := func(s *mountScene) { s.Network.Groups = List[SecurityGroup]{} }
	closedInB := eachTarget(func(m *MountTarget) {
		if m.ID == Known("fsmt-b") {
			m.Groups.Items[0].Ingress = All[Permit]()
		}
	})
	entry := func(allow bool, from, to int, cidr string) ACLEntry {
		return ACLEntry{cidrPermit("6", from, to, cidr), allow}
	}
	rest := ACLEntry{AllowAll, true}
	return []mountCase{
		{"no ingress", withIngress(), RuleEFSIngress, finding.Error, "ToPort 2049, SourceSecurityGroupId sg-tasks", withIngress(AllowAll), true},
		{"ingress on other ports", withIngress(cidrPermit("tcp", 2050, 3000, "10.0.0.0/16")),
			RuleEFSIngress, finding.Error, closed, withIngress(cidrPermit("6", 2000, 2049, "10.0.0.0/16")), true},
		{"no ingress in either group", eachTarget(func(m *MountTarget) {
			m.Groups = All(SecurityGroup{ID: Known("sg-1"), Ingress: All[Permit]()}, SecurityGroup{ID: Known("sg-2"), Ingress: All[Permit]()})
		}), RuleEFSIngress, finding.Error, "groups sg-1 and sg-2 of file system fs-1 do not", withIngress(AllowAll), true},
		{"ingress for UDP", withIngress(cidrPermit("udp", 2049, 2049, "0.0.0.0/0")), RuleEFSIngress, finding.Error, closed, nil, true},
		{"ingress from another group", withIngress(nfsWith("sg-other")), RuleEFSIngress, finding.Error, closed, noGroups, true},
		{"ingress from only one subnet", withIngress(cidrPermit("tcp", 2049, 2049, "10.0.0.0/24")),
			RuleEFSIngress, finding.Error, "from sg-tasks in subnet subnet-b.", inOneSubnet, true},
		{"no ingress in one zone", closedInB, RuleEFSIngress, finding.Error, "from sg-tasks in subnet subnet-b.", inOneSubnet, true},
		{"no ingress from unknown tasks", allOf(withIngress(), noGroups, bridge), RuleEFSIngress, finding.Error, "from the tasks.", nil, true},
		{"ingress from another group, bridge mode", allOf(withIngress(nfsWith("sg-other")), bridge),
			RuleEFSIngress, finding.Warning, closed, nil, false},
		{"ingress from half a subnet", withIngress(cidrPermit("tcp", 2049, 2049, "10.0.0.0/25"), cidrPermit("tcp", 2049, 2049, "10.0.1.0/24")),
			RuleEFSIngress, finding.NotChecked, "not known", nil, false},
		{"ingress from a prefix list", withIngress(Permit{Protocol: Known("-1")}), RuleEFSIngress, finding.NotChecked, "not known", nil, false},
		{"ingress over IPv6", withIngress(cidrPermit("tcp", 2049, 2049, "::/0")), RuleEFSIngress, finding.NotChecked, "not known", nil, false},
		{"no egress", withEgress(cidrPermit("tcp", 443, 443, "0.0.0.0/0")),
			RuleEFSEgress, finding.Error, "DestinationSecurityGroupId sg-store", withEgress(nfsWith("sg-store")), true},
		{"egress to other addresses", withEgress(cidrPermit("-1", 0, 0, "10.0.0.0/22")),
			RuleEFSEgress, finding.Error, "does not let out TCP 2049", withEgress(cidrPermit("-1", 0, 0, "10.0.8.0/23")), true},
		{"no egress, bridge mode", allOf(withEgress(), bridge), RuleEFSEgress, finding.Warning, "does not let out", nil, false},
		{"ACL denies the port", withACL("subnet-store-b", false, entry(false, 2049, 2049, "10.0.0.0/16"), rest),
			RuleEFSNetworkACL, finding.Error, "acl-store-b blocks TCP 2049 between the tasks in subnet-b",
			withACL("subnet-store-b", false, rest, entry(false, 2049, 2049, "10.0.0.0/16")), true},
		{"ACL of the tasks allows only HTTPS out", withACL("subnet-a", true, entry(true, 443, 443, "0.0.0.0/0")),
			RuleEFSNetworkACL, finding.Error, "Allow outbound TCP 2049 to 10.0.8.0/24",
			func(s *mountScene) { s.Network.Subnets = All(sceneSubnet("subnet-store-a", "a", "10.0.8.0/24")) }, true},
		{"ACL lets no reply out", withACL("subnet-store-a", true), RuleEFSNetworkACL, finding.Error, "blocks replies",
			withACL("subnet-store-a", true, entry(true, 1024, 65535, "10.0.0.0/16")), true},
		{"ACL lets some replies in", withACL("subnet-a", false, entry(true, 32768, 61000, "0.0.0.0/0")),
			RuleEFSNetworkACL, finding.NotChecked, "not known", nil, false},
		{"ACL allows half a subnet", withACL("subnet-store-a", false, entry(true, 2049, 2049, "10.0.0.0/25")),
			RuleEFSNetworkACL, finding.NotChecked, "not known", nil, false},
	}
}

func policyCases() []mountCase {
	const (
		open      = `{"Effect": "Allow", "Principal": {"AWS": "*"}, "Action": "elasticfilesystem:Client*"}`
		noMount   = `{"Effect": "Allow", "Principal": "*", "Action": ["elasticfilesystem:ClientWrite", "elasticfilesystem:ClientRootAccess"]}`
		mountOnly = `{"Effect": "Allow", "Principal": "*", "Action": "ElasticFileSystem:clientmount", "Resource": "` + sceneFileSystemARN + `"}`
		toRole    = `{"Effect": "Allow", "Principal": {"AWS": ["` + sceneRoleARN + `"]}, "Action": "*"}`
		denyRole  = `{"Effect": "Deny", "Principal": {"AWS": "` + sceneRoleARN + `"}, "Action": "*"}`
		pointKey  = `"elasticfilesystem:AccessPointArn"`
	)
	when := func(effect, condition string) string {
		return `{"Effect": "` + effect + `", "Principal": "*", "Action": "*", "Condition": {` + condition + `}}`
	}
	onlyOurPoint := when("Allow", `"StringEquals": {`+pointKey+`: "`+sceneAccessPointARN+`"}`)
	return []mountCase{
		{"no ClientMount for anonymous clients", withPolicy(noMount),
			RuleEFSPolicy, finding.Error, `Either set IAM and TransitEncryption to ENABLED`, withPolicy(open), true},
		{"only a role is allowed, IAM off", withPolicy(toRole), RuleEFSPolicy, finding.Error, "anonymous", withIAM, true},
		{"only a service is allowed", withPolicy(`{"Effect": "Allow", "Principal": {"Service": "backup.amazonaws.com"}, "Action": "*"}`),
			RuleEFSPolicy, finding.Error, "anonymous", nil, true},
		{"no Allow, IAM on", allOf(withPolicy(noMount), withIAM), RuleEFSPolicy, finding.NotChecked, "role's policies are not read", nil, false},
		{"TLS demanded", withPolicy(open, when("Deny", `"Bool": {"aws:SecureTransport": false}`)),
			RuleEFSPolicy, finding.Error, "demands TLS", withTLS, true},
		{"Allow only over TLS", withPolicy(when("Allow", `"Bool": {"aws:SecureTransport": "true", "elasticfilesystem:AccessedViaMountTarget": "true"}`)),
			RuleEFSPolicy, finding.Error, "demands TLS", withTLS, true},
		{"Allow only through an access point", withPolicy(onlyOurPoint), RuleEFSPolicy, finding.Error, "demands an access point", withAccessPoint, true},
		{"Allow only through an access point, IAM on", allOf(withPolicy(onlyOurPoint), withIAM), RuleEFSPolicy, finding.NotChecked, "role", nil, false},
		{"Deny but for another access point", allOf(withAccessPoint, withIAM, withPolicy(open, when("Deny", `"ArnNotLike": {`+pointKey+`: "*/fsap-2"}`))),
			RuleEFSPolicy, finding.Error, "demands an access point", withPolicy(open, when("Deny", `"ArnNotLike": {`+pointKey+`: "*/fsap-?"}`)), true},
		{"Deny with no access point", withPolicy(open, when("Deny", `"Null": {`+pointKey+`: "true"}`)),
			RuleEFSPolicy, finding.Error, "demands an access point", withAccessPoint, true},
		{"Allow through an access point if there is one", allOf(withAccessPoint, withPolicy(when("Allow", `"StringEqualsIfExists": {`+pointKey+`: "x"}`))),
			RuleEFSPolicy, finding.Error, "demands an access point", func(s *mountScene) { s.AccessPoint = AccessPoint{ID: Known("")} }, true},
		{"the role is denied", allOf(withIAM, withPolicy(open, denyRole)),
			RuleEFSPolicy, finding.Error, "narrow the Deny", func(s *mountScene) { s.IAM = No }, true},
		{"Deny by NotAction", withPolicy(open, `{"Effect": "Deny", "Principal": "*", "NotAction": "elasticfilesystem:Describe*"}`),
			RuleEFSPolicy, finding.Error, "denies", withPolicy(open, `{"Effect": "Deny", "Principal": "*", "NotAction": "*:Client*"}`), true},
		{"unknown condition", withPolicy(open, when("Deny", `"NotIpAddress": {"aws:SourceIp": "192.0.2.0/24"}`)),
			RuleEFSPolicy, finding.NotChecked, "not known", nil, false},
		{"NotPrincipal", withPolicy(open, `{"Effect": "Deny", "NotPrincipal": {"AWS": "x"}, "Action": "*"}`),
			RuleEFSPolicy, finding.NotChecked, "not known", nil, false},
		{"Deny on another resource", withPolicy(open, `{"Effect": "Deny", "Principal": "*", "Action": "*", "Resource": "arn:aws:other"}`),
			RuleEFSPolicy, finding.NotChecked, "not known", nil, false},
		{"no ClientWrite", withPolicy(mountOnly), RuleEFSReadOnly, finding.Warning, "ClientWrite", withReadOnly, false},
		{"root is squashed", withPolicy(mountOnly, `{"Effect": "Allow", "Principal": "*", "Action": "*:ClientWrite"}`),
			RuleEFSOwnership, finding.Warning, "ClientRootAccess", withAccessPoint, false},
	}
}
