package check

import "slices"

// edits are pairs of old and new text for testdata/sound.yaml. An empty old text appends.
type edits []string

func (e edits) and(more ...string) edits { return slices.Concat(e, more) }

const (
	nativeEntries = "      LoadBalancers: [{TargetGroupArn: !Ref Group, ContainerName: web, ContainerPort: 8080}]\n"
	attachment    = "    Type: Acme::ECS::ServiceLoadBalancerAttach\n    Properties:\n      Cluster: default\n      Service: !Ref Service\n"
	toGroup       = "{Type: forward, TargetGroupArn: !Ref Group}"
	toOther       = "{Type: forward, TargetGroupArn: !Ref Other}"
	waiter        = "  Wait: {Type: Custom::WaitForGroup, Properties: {ServiceToken: !Ref Open, TargetGroupArn: !Ref Group}}"
	ruleType      = "ListenerRule\n"
)

var (
	miswired  = edits{toGroup, toOther}
	unordered = edits{"[Rule, TargetA]", "[TargetA]"}
	attached  = unordered.and(nativeEntries, "  Attach:\n"+attachment+nativeEntries)
	closedNFS = edits{"FromPort: 2049, ToPort: 2049", "FromPort: 22, ToPort: 22"}
	ours      = edits{"AWS::ECS::TaskDefinition", "Acme::ECS::TaskDefinitionEFS"}
)

var (
	lateNFS    = edits{"  Nfs:\n", "  Nfs:\n    DependsOn: Service\n"}
	lateTarget = edits{", TargetA]", "]", "  TargetA:\n", "  TargetA:\n    DependsOn: Service\n"}
	ownHealth  = edits{"Vpc, Port: 80}", "Vpc, Protocol: TCP, HealthCheckPort: 9000}"}
	network    = ownHealth.and("{Subnets: [!Ref A, !Ref B]", "{Type: network, Subnets: [!Ref A, !Ref B]", "", opening("Health", "9000", "Vpc"))
	twoOpen    = edits{"Conditions:\n", "  More: {Type: String}\nConditions:\n  Much: !Equals [!Ref More, much]\n"}
	blueGreen  = edits{"web, ContainerPort: 8080}]", "web, ContainerPort: 8080, AdvancedConfiguration: {AlternateTargetGroupArn: !Ref Green}}]",
		"", "      DeploymentConfiguration: {Strategy: BLUE_GREEN}",
		"", "  Green: {Type: AWS::ElasticLoadBalancingV2::TargetGroup, Properties: {VpcId: !GetAtt A.VpcId, TargetType: 'ip'}}"}
)

// opening lets the load balancer in on a port, once another resource is there.
func opening(id, port, after string) string {
	return "  " + id + ": {Type: AWS::EC2::SecurityGroupIngress, DependsOn: " + after + ", Properties: {GroupId: !Ref Tasks, IpProtocol: tcp, " +
		"FromPort: " + port + ", ToPort: " + port + ", SourceSecurityGroupId: !Ref Front}}"
}

func mountCheck(settings string) edits {
	return ours.and("      Volumes:", "      MountCheck: "+settings+"\n      Volumes:")
}

func policy(statement string) edits {
	return edits{"{Encrypted: true}", "{FileSystemPolicy: {Statement: [{Principal: '*', Action: 'elasticfilesystem:*', " + statement + "}]}}"}
}

// cases lists each fault as "severity rule resource", in the order of the lines. Saying is text in one of them.
var cases = map[string]struct {
	edits  edits
	want   []string
	saying string
}{
	"sound":                  {},
	"sound, with attachment": {edits: attached},
	"sound, with our type":   {edits: mountCheck("{Subnets: [!Ref A], SecurityGroups: [!Ref Tasks]}").and(", TargetA]", "]")},

	"rule forwards elsewhere": {miswired, []string{"error group-not-forwarded Service"}, "Instead, Rule forwards to Other"},
	"attachment miswired":     {attached.and(miswired...), []string{"error group-not-forwarded Attach"}, "Rule forwards to Other"},
	"weighted forward": {edits: edits{toGroup,
		"{Type: forward, ForwardConfig: {TargetGroups: [{TargetGroupArn: !Ref Other}, {TargetGroupArn: !Sub '${Group}', Weight: 0}]}}"}},
	"group by attribute":   {edits: edits{toGroup, "{Type: forward, TargetGroupArn: !GetAtt Group.TargetGroupArn}"}},
	"group by open index":  {edits: edits{toGroup, "{Type: forward, TargetGroupArn: !Select [!Ref Open, [!Ref Other, !Ref Group]]}"}},
	"group exported":       {edits: miswired.and("", "Outputs: {G: {Value: !Ref Group, Export: {Name: g}}}")},
	"group in an output":   {miswired.and("", "Outputs: {G: {Value: !Ref Group}}"), []string{"warning group-not-forwarded Service"}, "outputs"},
	"group in nested call": {edits: miswired.and("", "  N: {Type: AWS::CloudFormation::Stack, Properties: {Parameters: {G: !Ref Group}}}")},
	"group from outside":   {edits: edits{"[{TargetGroupArn: !Ref Group,", "[{TargetGroupArn: !ImportValue group,"}},
	"classic balancer":     {edits: miswired.and("[{TargetGroupArn: !Ref Group,", "[{LoadBalancerName: old,")},

	"no DependsOn":       {unordered, []string{"warning service-before-route Service"}, "Add DependsOn: Rule to Service."},
	"only the listener":  {edits{"[Rule, ", "[Listener, "}, []string{"warning service-before-route Service"}, ""},
	"ordered indirectly": {edits: edits{"[Rule, ", "[Gate, ", "", "  Gate: {Type: AWS::SNS::Topic, Metadata: {After: !Ref Rule}}"}},
	"behind a waiter":    {edits{"[Rule, ", "[Wait, ", "", waiter}, []string{"warning custom-resource Wait"}, ""},
	"beside a waiter":    {unordered.and("", waiter), []string{"warning service-before-route Service", "warning custom-resource Wait"}, ""},
	"unordered, imported group": {
		unordered.and("Arn: !Ref Group}", "Arn: !ImportValue g}", "Arn: !Ref Group,", "Arn: !ImportValue g,"),
		[]string{"warning service-before-route Service"}, "",
	},
	"rule after attachment": {attached.and(ruleType, ruleType+"    DependsOn: Attach\n"), []string{"error route-after-service Attach"}, ""},

	"health rule after service": {
		ownHealth.and("", opening("Health", "9000", "Service"), "", opening("Debug", "22", "Service")),
		[]string{"error access-after-service Service"}, "makes Health wait for Service",
	},
	"health rule after attachment": {
		attached.and(ownHealth...).and("", opening("Health", "9000", "Attach")), []string{"error access-after-service Attach"}, "TCP 9000",
	},
	"health rule before attachment": {edits: attached.and(ownHealth...).and("", opening("Health", "9000", "Service"))},
	"traffic rule after service":    {edits: ownHealth.and("FromPort: 8080, ToPort: 8080", "FromPort: 9000, ToPort: 9000", "", opening("Web", "8080", "Service"))},
	"NFS after service":             {lateNFS, []string{"error access-after-service Service"}, "makes Nfs wait"},
	"NFS after no tasks":            {edits: lateNFS.and("", "      DesiredCount: 0")},
	"NFS after unknown count":       {lateNFS.and("", "      DesiredCount: !Ref Open"), []string{"warning access-after-service Service"}, ""},
	"target after service":          {lateTarget, []string{"error access-after-service Service"}, "makes TargetA wait"},
	"target after no tasks":         {edits: lateTarget.and("", "      DesiredCount: 0")},
	"exported target after service": {
		lateTarget.and("", "Outputs: {F: {Value: !Ref Files, Export: {Name: f}}}"),
		[]string{"warning service-before-mount-target Service"}, "makes TargetA wait",
	},
	"one of two targets after service": {
		edits{"{Subnets: [!Ref A],", "{Subnets: [!Ref A, !Ref B],", "",
			"  TargetB: {Type: AWS::EFS::MountTarget, DependsOn: Service, Properties: {FileSystemId: !Ref Files, SubnetId: !Ref B}}"},
		[]string{"warning access-after-service Service"}, "makes TargetB wait",
	},

	"alternate group":           {edits: blueGreen},
	"alternate of another type": {blueGreen.and("'ip'", "instance"), []string{"error target-type Service"}, "Green"},
	"alternate in another VPC":  {blueGreen.and("!GetAtt A.VpcId", "vpc-1"), []string{"error target-group-vpc Service"}, "Green"},
	"alternate out of reach":    {blueGreen.and("'ip'", "ip, HealthCheckPort: 9"), []string{"error health-check-blocked Service"}, "Green"},
	"alternate unused":          {edits: blueGreen.and("'ip'", "instance", "BLUE_GREEN", "ROLLING")},

	"network balancer":              {edits: network},
	"network balancer, port closed": {network.and("FromPort: 8080, ToPort: 8080", "FromPort: 1, ToPort: 1"), []string{"error traffic-blocked Service"}, "no one"},
	"network balancer, UDP":         {edits: network.and("Protocol: TCP", "Protocol: UDP", "tcp, FromPort: 8080", "udp, FromPort: 8080")},

	"wrong container":      {edits{"ContainerName: web", "ContainerName: app"}, []string{"error container-port Service"}, "web:8080"},
	"wrong port":           {edits{"[{ContainerPort: 8080}]", "[{ContainerPort: 80}]"}, []string{"error container-port Service"}, "web:80"},
	"port range":           {edits: edits{"[{ContainerPort: 8080}]", "[{ContainerPortRange: 8000-9000}]"}},
	"name of a resource":   {edits: edits{"- Name: web", "- Name: !Ref Other"}},
	"default target type":  {edits{"TargetType: ip, ", ""}, []string{"error target-type Service"}, ""},
	"group in another VPC": {edits{"ip, VpcId: !Ref Vpc", "ip, VpcId: !ImportValue vpc"}, []string{"error target-group-vpc Service"}, ""},
	"VPC through a subnet": {edits: edits{"ip, VpcId: !Ref Vpc", "ip, VpcId: !GetAtt A.VpcId"}},
	"balancer lacks zone":  {edits{"[!Ref A, !Ref B]", "[!Ref B, !Ref C]"}, []string{"error load-balancer-zone Service"}, ""},
	"zones by suffix": {
		edits{"[!Ref A, !Ref B]", "[!Ref B]", `!Select [0, !GetAZs ""]`, "!Sub '${AWS::Region}a'", `!Select [1, !GetAZs ""]`, "!Sub '${AWS::Region}b'"},
		[]string{"error load-balancer-zone Service"}, "",
	},
	"misspelt keyword": {edits: edits{"NetworkMode: awsvpc", "NetworkMode: AWSVPC"}},
	"subnet mappings": {
		edits{"Subnets: [!Ref A, !Ref B]", "SubnetMappings: [{SubnetId: !Ref B}]"}, []string{"error load-balancer-zone Service"}, "",
	},
	"health port closed": {edits{"Vpc, Port: 80}", "Vpc, HealthCheckPort: 9000}"}, []string{"error health-check-blocked Service"}, "9000"},
	"ingress by block":   {edits: edits{"SourceSecurityGroupId: !GetAtt Front.GroupId", "CidrIp: !GetAtt Vpc.CidrBlock"}},
	"ingress by another block": {
		edits{"SourceSecurityGroupId: !GetAtt Front.GroupId", "CidrIp: 10.0.2.0/24"}, []string{"error health-check-blocked Service"}, "",
	},
	"balancer cannot get out": {
		edits{"front,", "front, SecurityGroupEgress: [{IpProtocol: icmp, CidrIp: 0.0.0.0/0}],"},
		[]string{"error health-check-blocked Service"}, "egress",
	},

	"attachment beside []": {
		attached.and("  Attach:", "      LoadBalancers: []\n  Attach:"), []string{"error attachment-beside-load-balancers Attach"}, "CDK",
	},
	"attachment beside NoValue": {edits: attached.and("  Attach:", "      LoadBalancers: !Ref AWS::NoValue\n  Attach:")},
	"attachment by name": {
		attached.and("  Attach:", "      ServiceName: shop\n      LoadBalancers: []\n  Attach:", "Service: !Ref Service", "Service: shop"),
		[]string{"error attachment-beside-load-balancers Attach"}, "",
	},
	"same name, other cluster": {edits: attached.and("  Attach:", "      ServiceName: shop\n      Cluster: c\n      LoadBalancers: []\n  Attach:",
		"Service: !Ref Service", "Service: shop")},
	"two attachments": {
		attached.and("!Ref Service", "!GetAtt Service.Name", "", "  Again:\n"+attachment+nativeEntries),
		[]string{"error duplicate-attachment Again"}, "Attach and Again",
	},
	"two attachments, outside service": {
		attached.and("", "  Again:\n"+attachment+nativeEntries, "!Ref Service", "!Ref Open", "!Ref Service", "!Ref Open"),
		[]string{"error duplicate-attachment Again"}, "",
	},
	"two attachments, never both": {
		edits: attached.and("  Attach:\n", "  Attach:\n    Condition: Live\n", "", "  Again:\n    Condition: Dev\n"+attachment+nativeEntries),
	},
	"blue/green": {
		attached.and("  Attach:", "      DeploymentConfiguration: {Strategy: BLUE_GREEN}\n  Attach:"),
		[]string{"error service-unsupported Attach"}, "",
	},

	"NFS by group name":     {edits: edits{"GroupId: !Ref Storage", "GroupName: !Ref Storage"}},
	"NFS closed":            {closedNFS, []string{"error efs-ingress Definition"}, "Storage"},
	"NFS closed, exported":  {edits: closedNFS.and("", "Outputs: {G: {Value: !Ref Storage, Export: {Name: g}}}")},
	"NFS closed, Mode Warn": {mountCheck("{Mode: Warn}").and(closedNFS...), []string{"warning efs-ingress Definition"}, ""},
	"NFS closed, Mode Skip": {edits: mountCheck("{Mode: Skip}").and(closedNFS...)},
	"MountCheck's own zone": {mountCheck("{Subnets: [!Ref B]}"), []string{"error efs-zone Definition"}, ""},
	"no mount target":       {edits{"!Ref Files, SubnetId", "!Ref Open, SubnetId"}, []string{"error efs-mount-target Definition"}, ""},
	"zone with no target":   {edits{"{Subnets: [!Ref A],", "{Subnets: [!Ref A, !Ref B],"}, []string{"error efs-zone Definition"}, ""},
	"no DNS hostnames":      {edits{", EnableDnsHostnames: true", ""}, []string{"error efs-vpc-dns Definition"}, ""},
	"own resolvers": {edits{", EnableDnsHostnames: true", "", "", `  Options: {Type: AWS::EC2::DHCPOptions, Properties: {DomainNameServers: [10.0.0.9]}}
  Use: {Type: AWS::EC2::VPCDHCPOptionsAssociation, Properties: {VpcId: !Ref Vpc, DhcpOptionsId: !Ref Options}}`},
		[]string{"warning efs-vpc-dns Definition"}, ""},
	"ACL blocks replies": {
		edits{"Files, SubnetId: !Ref A", "Files, SubnetId: !Ref C", "!Select [2, !GetAZs", "!Select [0, !GetAZs", "", `  Acl: {Type: AWS::EC2::NetworkAcl}
  Use: {Type: AWS::EC2::SubnetNetworkAclAssociation, Properties: {SubnetId: !Ref C, NetworkAclId: !Ref Acl}}
  Late: {Type: AWS::EC2::NetworkAclEntry, Properties: {NetworkAclId: !Ref Acl, RuleNumber: 20, RuleAction: deny, Protocol: -1, CidrBlock: 0.0.0.0/0}}
  In:
    Type: AWS::EC2::NetworkAclEntry
    Properties: {NetworkAclId: !Ref Acl, RuleNumber: 9, RuleAction: allow, Protocol: 6, PortRange: {From: 2049, To: 2049}, CidrBlock: 10.0.0.0/16}`},
		[]string{"error efs-network-acl Definition"}, "Acl blocks replies",
	},
	"access point, no TLS": {edits{"TransitEncryption: ENABLED", "RootDirectory: /"}, []string{"error efs-options Definition"}, ""},
	"user may not enter":   {edits{`"750"`, `"640"`}, []string{"error efs-directory Definition"}, ""},
	"undefined volume":     {edits{"SourceVolume: data", "SourceVolume: date"}, []string{"error undefined-volume Definition"}, ""},
	"old platform":         {edits{"", "      PlatformVersion: 1.3.0"}, []string{"error efs-platform Definition"}, ""},
	"policy allows":        {edits: policy("Effect: Allow")},
	"policy denies":        {policy("Effect: Deny"), []string{"error efs-policy Definition"}, ""},
	"policy as a string": {
		edits{"{Encrypted: true}", `{FileSystemPolicy: '{"Statement": []}'}`}, []string{"error efs-policy Definition"}, "",
	},
	"before the mount target": {edits{", TargetA]", "]"}, []string{"warning service-before-mount-target Service"}, "TargetA"},
	"inside a custom resource": {
		closedNFS.and("!Ref Definition", "!Ref Custom", "", `  Custom:
    Type: Custom::TaskDefinition
    Properties:
      ServiceToken: !Ref Open
      TaskDefinition:
        networkMode: awsvpc
        containerDefinitions: [{name: web, image: web, portMappings: [{containerPort: 80}], mountPoints: [{sourceVolume: v}]}]
        volumes: [{name: v, efsVolumeConfiguration: {fileSystemId: !Ref Files}}]`),
		[]string{"error efs-ingress Definition", "error container-port Service", "warning custom-resource Custom", "error efs-ingress Custom"},
		"migrate can replace it",
	},

	"misspelt property": {ours.and("Image: web", "Image: web\n          Essentiall: true"), []string{"error schema Definition"}, "did you mean"},
	"no properties": {
		edits{"", "  Bare: {Type: Org::ECS::ServiceLoadBalancerAttach}"}, slices.Repeat([]string{"error schema Bare"}, 3), "is required",
	},
	"schema, in a branch": {
		ours.and("Image: web", "Image: web\n          Cpu: !If [Live, 1, !If [Extra, many, 2]]"), []string{"error schema Definition"},
		`when Stage is not "live" (condition Live) and Open is "extra" (condition Extra).`,
	},

	"rule only when live": {
		edits{ruleType, ruleType + "    Condition: Live\n"}, []string{"error group-not-forwarded Service"},
		`This happens when Stage is not "live" (condition Live).`,
	},
	"rule and entry when live": {edits: edits{ruleType, ruleType + "    Condition: Live\n",
		"LoadBalancers: [{", "LoadBalancers: !If [Dev, !Ref 'AWS::NoValue', [{", "web, ContainerPort: 8080}]", "web, ContainerPort: 8080}]]"}},
	"only the conditions that matter": {
		edits{"ContainerName: web", "ContainerName: !If [Extra, web, web]", "TargetType: ip", "TargetType: !If [Live, instance, ip]"},
		[]string{"error target-type Service"}, `This happens when Stage is "live" (condition Live).`,
	},
	"only under unnamed values": {
		edits{ruleType, ruleType + "    Condition: Extra\n"}, []string{"warning group-not-forwarded Service"}, `when Open is not "extra"`,
	},
	"under a named value": {edits{"TargetType: ip", "TargetType: !If [Extra, instance, ip]"}, []string{"error target-type Service"}, `Open is "extra"`},
	"under a named value and others": {
		edits{"Conditions:\n", "Conditions:\n  Less: !Equals [!Ref Open, less]\n", "TargetType: ip", "TargetType: !If [Extra, ip, instance]",
			"ContainerName: web", "ContainerName: !If [Less, web, web]"},
		[]string{"error target-type Service"}, "",
	},
	"only under two open values": {
		twoOpen.and("TargetType: ip", "TargetType: !If [Extra, !If [Much, instance, ip], ip]"), []string{"warning target-type Service"}, `More is "much"`,
	},
	"under all open values": {
		twoOpen.and("TargetType: ip", "TargetType: !If [Extra, !If [Much, instance, alb], !If [Much, alb, lambda]]"), []string{"error target-type Service"}, "",
	},
	"whenever the service exists": {
		miswired.and("Conditions:\n", "Conditions:\n  Plain: !Not [!Condition Extra]\n", "  Service:\n", "  Service:\n    Condition: Plain\n"),
		[]string{"error group-not-forwarded Service"}, "",
	},
	"combination that Rules forbid": {edits: edits{"TargetType: ip", "TargetType: !If [Live, !If [Extra, instance, ip], ip]", "",
		"Rules: {R: {RuleCondition: !Equals [!Ref Stage, live], Assertions: [{Assert: !Not [!Equals [!Ref Open, extra]]}]}}"}},
	"default fails": {
		edits{"Open: {Type: String}", "Open: {Type: String, Default: app}", "ContainerName: web", "ContainerName: !Ref Open"},
		[]string{"error container-port Service"}, "follows from the parameters' defaults",
	},
	"default avoids the fault": {
		edits{"[dev, live]", "[dev, live], Default: live", ruleType, ruleType + "    Condition: Live\n"},
		[]string{"warning group-not-forwarded Service"}, "(condition Live). The parameters' defaults avoid it.",
	},
	"default meets the fault": {
		edits{"[dev, live]", "[dev, live], Default: dev", ruleType, ruleType + "    Condition: Live\n"},
		[]string{"error group-not-forwarded Service"}, "(condition Live).",
	},

	"macro":             {edits: edits{"TargetType: ip", "TargetType: instance", "", "Transform: Mine"}},
	"loop may add rule": {edits: miswired.and("", "  Fn::ForEach::Rules: [N, [a], {}]\nTransform: AWS::LanguageExtensions")},
	"computed name":     {edits: edits{toGroup, "{Type: forward, TargetGroupArn: {Ref: !Ref Open}}", "", "Transform: AWS::LanguageExtensions"}},
	"serverless":        {miswired.and("", "Transform: AWS::Serverless-2016-10-31"), []string{"error group-not-forwarded Service"}, ""},

	"suppressed":             {edits: miswired.and("", "    Metadata: {cfn-ecs: {ignore: [group-not-forwarded]}}")},
	"suppressed, everywhere": {edits: miswired.and("", "Metadata: {cfn-ecs: {ignore: [group-not-forwarded]}}")},
	"suppressed, misspelt": {
		miswired.and("", "    Metadata: {cfn-ecs: {ignore: [group-not-forwaded]}}"),
		[]string{"error group-not-forwarded Service", "warning suppression Service"}, "Did you mean group-not-forwarded?",
	},

	"hook in a branch": {edits{"", `  Host:
    Type: AWS::EC2::Instance
    Metadata:
      AWS::CloudFormation::Init:
        config:
          files:
            /etc/cfn/hooks.d/a.conf:
              content: !Sub ["[a]\ntriggers=post.update\npath=Resources.${Id}.Metadata\naction=true\n", {Id: Gone}]`},
		[]string{"error cfn-hup-watch Host"}, "never fires"},
}
