# A stack with no fault, in which everything is known. The tests break it in one way at a time.
Parameters:
  Open: {Type: String}
  Stage: {Type: String, AllowedValues: [dev, live]}
Conditions:
  Live: !Equals [!Ref Stage, live]
  Dev: !Equals [!Ref Stage, dev]
  Extra: !Equals [!Ref Open, extra]
Resources:
  Vpc:
    Type: AWS::EC2::VPC
    Properties: {CidrBlock: 10.0.0.0/16, EnableDnsHostnames: true}
  A:
    Type: AWS::EC2::Subnet
    Properties: {VpcId: !Ref Vpc, AvailabilityZone: !Select [0, !GetAZs ""], CidrBlock: !Select [0, !Cidr [!GetAtt Vpc.CidrBlock, 3, 8]]}
  B:
    Type: AWS::EC2::Subnet
    Properties: {VpcId: !Ref Vpc, AvailabilityZone: !Select [1, !GetAZs ""], CidrBlock: 10.0.1.0/24}
  C:
    Type: AWS::EC2::Subnet
    Properties: {VpcId: !Ref Vpc, AvailabilityZone: !Select [2, !GetAZs ""], CidrBlock: 10.0.2.0/24}
  Front:
    Type: AWS::EC2::SecurityGroup
    Properties: {GroupDescription: front, VpcId: !Ref Vpc}
  Tasks:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: tasks
      VpcId: !Ref Vpc
      SecurityGroupIngress: [{IpProtocol: tcp, FromPort: 8080, ToPort: 8080, SourceSecurityGroupId: !GetAtt Front.GroupId}]
  Storage:
    Type: AWS::EC2::SecurityGroup
    Properties: {GroupDescription: storage, VpcId: !Ref Vpc}
  Nfs:
    Type: AWS::EC2::SecurityGroupIngress
    Properties: {GroupId: !Ref Storage, IpProtocol: tcp, FromPort: 2049, ToPort: 2049, SourceSecurityGroupId: !Ref Tasks}
  Balancer:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    Properties: {Subnets: [!Ref A, !Ref B], SecurityGroups: [!Ref Front]}
  Listener:
    Type: AWS::ElasticLoadBalancingV2::Listener
    Properties: {LoadBalancerArn: !Ref Balancer, Port: 80, DefaultActions: [{Type: forward, TargetGroupArn: !Ref Other}]}
  Other:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
  Group:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties: {TargetType: ip, VpcId: !Ref Vpc, Port: 80}
  Rule:
    Type: AWS::ElasticLoadBalancingV2::ListenerRule
    Properties: {ListenerArn: !Ref Listener, Actions: [{Type: forward, TargetGroupArn: !Ref Group}]}
  Files:
    Type: AWS::EFS::FileSystem
    Properties: {Encrypted: true}
  TargetA:
    Type: AWS::EFS::MountTarget
    Properties: {FileSystemId: !Ref Files, SubnetId: !Ref A, SecurityGroups: [!Ref Storage]}
  Point:
    Type: AWS::EFS::AccessPoint
    Properties:
      FileSystemId: !GetAtt Files.FileSystemId
      PosixUser: {Uid: 1000, Gid: 1000}
      RootDirectory: {Path: /app, CreationInfo: {OwnerUid: 1000, OwnerGid: 1000, Permissions: "750"}}
  Definition:
    Type: AWS::ECS::TaskDefinition
    Properties:
      NetworkMode: awsvpc
      RequiresCompatibilities: [FARGATE]
      ContainerDefinitions:
        - Name: web
          Image: web
          PortMappings: [{ContainerPort: 8080}]
          MountPoints: [{SourceVolume: data, ContainerPath: /data}]
      Volumes:
        - Name: data
          EFSVolumeConfiguration:
            FilesystemId: !Ref Files
            TransitEncryption: ENABLED
            AuthorizationConfig: {AccessPointId: !Ref Point}
  Service:
    Type: AWS::ECS::Service
    DependsOn: [Rule, TargetA]
    Properties:
      TaskDefinition: !Ref Definition
      NetworkConfiguration:
        AwsvpcConfiguration: {Subnets: [!Ref A], SecurityGroups: [!Ref Tasks]}
      LoadBalancers: [{TargetGroupArn: !Ref Group, ContainerName: web, ContainerPort: 8080}]
