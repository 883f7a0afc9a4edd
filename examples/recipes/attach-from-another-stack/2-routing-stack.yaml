AWSTemplateFormatVersion: '2010-09-09'
Description: Stack 2 of 2. A stack of its own, which puts the service of the first behind a load balancer.

Parameters:
  ServiceStack:
    Type: String
    Default: web-service
    Description: The name of the first stack.
  Vpc:
    Type: AWS::EC2::VPC::Id
  Subnets:
    Type: List<AWS::EC2::Subnet::Id>
    Description: Public subnets in two or more zones, such as those of the default VPC.

Resources:
  PublicSecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Load balancer
      VpcId: !Ref Vpc
      SecurityGroupIngress:
        - {IpProtocol: tcp, FromPort: 80, ToPort: 80, CidrIp: 0.0.0.0/0}

  LoadBalancer:
    Type: AWS::ElasticLoadBalancingV2::LoadBalancer
    Properties:
      Subnets: !Ref Subnets
      SecurityGroups: [!Ref PublicSecurityGroup]

  TargetGroup:
    Type: AWS::ElasticLoadBalancingV2::TargetGroup
    Properties:
      VpcId: !Ref Vpc
      TargetType: ip
      Protocol: HTTP
      Port: 80

  Listener:
    Type: AWS::ElasticLoadBalancingV2::Listener
    Properties:
      LoadBalancerArn: !Ref LoadBalancer
      Protocol: HTTP
      Port: 80
      DefaultActions:
        - {Type: forward, TargetGroupArn: !Ref TargetGroup}

  TaskIngress:
    Type: AWS::EC2::SecurityGroupIngress
    Properties:
      GroupId: {'Fn::ImportValue': !Sub '${ServiceStack}-TaskSecurityGroup'}
      SourceSecurityGroupId: !Ref PublicSecurityGroup
      IpProtocol: tcp
      FromPort: 80
      ToPort: 80

  Attachment:
    Type: Org::ECS::ServiceLoadBalancerAttach
    Properties:
      Cluster: {'Fn::ImportValue': !Sub '${ServiceStack}-Cluster'}
      Service: {'Fn::ImportValue': !Sub '${ServiceStack}-Service'}
      LoadBalancers:
        - {TargetGroupArn: !Ref TargetGroup, ContainerName: web, ContainerPort: 80}

Outputs:
  Url:
    Value: !Sub http://${LoadBalancer.DNSName}/
