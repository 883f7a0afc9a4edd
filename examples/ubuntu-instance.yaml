AWSTemplateFormatVersion: '2010-09-09'
Description: >-
  An Ubuntu ECS container instance that follows stack updates. A systemd timer runs one pass of cfn-hup at a time,
  in place of the daemon. Update AgentLogLevel to see a change reach the running instance.

Parameters:
  Vpc:
    Type: AWS::EC2::VPC::Id
  Subnet:
    Type: AWS::EC2::Subnet::Id
    Description: A subnet from which a new instance reaches the internet, such as one of the default VPC.
  # The parameter is read again at each update, and a newer image replaces the instance. To stay on one image, put
  # its release date in place of "current".
  Image:
    Type: AWS::SSM::Parameter::Value<AWS::EC2::Image::Id>
    Default: /aws/service/canonical/ubuntu/server/24.04/stable/current/amd64/hvm/ebs-gp3/ami-id
  AgentLogLevel:
    Type: String
    Default: info
    AllowedValues: [debug, info, warn, error]

Resources:
  Cluster:
    Type: AWS::ECS::Cluster

  Instance:
    Type: AWS::EC2::Instance
    CreationPolicy:
      ResourceSignal: {Timeout: PT15M}
    Metadata:
      AWS::CloudFormation::Init:
        configSets:
          boot: [install, agent, updates]
          update: [agent]
        install:
          commands:
            ecs_agent:
              command: !Sub >-
                curl -fsSL --retry 5 -o /tmp/ecs-init.deb
                https://s3.${AWS::Region}.${AWS::URLSuffix}/amazon-ecs-agent-${AWS::Region}/amazon-ecs-init-latest.amd64.deb
                && apt-get -o DPkg::Lock::Timeout=300 install -y docker.io /tmp/ecs-init.deb
        # The hook watches this config, so edits here reach the running instance.
        agent:
          files:
            /etc/ecs/ecs.config:
              content: !Sub |
                ECS_CLUSTER=${Cluster}
                ECS_LOGLEVEL=${AgentLogLevel}
              mode: '000644'
          commands:
            restart:
              # Without --no-block, a unit that is ordered after cloud-init would wait for the user data that starts it.
              command: systemctl enable ecs.service && systemctl restart --no-block ecs.service
        updates:
          files:
            /etc/cfn/cfn-hup.conf:
              content: !Sub |
                [main]
                stack=${AWS::StackId}
                region=${AWS::Region}
              mode: '000400'
            /etc/cfn/hooks.d/agent.conf:
              content: !Sub |
                [agent]
                triggers=post.update
                path=Resources.Instance.Metadata.AWS::CloudFormation::Init.agent
                action=/opt/cfn/bin/cfn-init -v --stack ${AWS::StackId} --region ${AWS::Region} --resource Instance --configsets update
                runas=root
              mode: '000400'
            # No Restart and no RemainAfterExit. The time limit keeps one hung action from blocking every later pass.
            /etc/systemd/system/cfn-hup.service:
              content: |
                [Unit]
                Description=One pass of cfn-hup

                [Service]
                Type=oneshot
                TimeoutStartSec=30min
                KillMode=process
                ExecStart=/opt/cfn/bin/cfn-hup --no-daemon
              mode: '000644'
            # The first pass after the instance is complete only records a baseline: a change made before it is missed.
            /etc/systemd/system/cfn-hup.timer:
              content: |
                [Unit]
                Description=Run cfn-hup at its interval

                [Timer]
                OnActiveSec=1min
                OnUnitInactiveSec=2min
                AccuracySec=1s

                [Install]
                WantedBy=timers.target
              mode: '000644'
          commands:
            start_timer:
              command: systemctl daemon-reload && systemctl enable --now cfn-hup.timer
    Properties:
      ImageId: !Ref Image
      InstanceType: t3.small
      SubnetId: !Ref Subnet
      SecurityGroupIds: [!Ref SecurityGroup]
      IamInstanceProfile: !Ref Profile
      BlockDeviceMappings:
        - DeviceName: /dev/sda1
          Ebs: {VolumeSize: 30, VolumeType: gp3, Encrypted: true}
      # Ubuntu has no /opt/aws/bin, and 24.04 refuses a system-wide pip, so the helpers get an environment of their own.
      UserData:
        Fn::Base64: !Sub |
          #!/bin/bash
          export DEBIAN_FRONTEND=noninteractive
          apt-get update
          apt-get -o DPkg::Lock::Timeout=300 install -y python3-venv
          python3 -m venv /opt/cfn
          /opt/cfn/bin/pip install https://s3.amazonaws.com/cloudformation-examples/aws-cfn-bootstrap-py3-latest.tar.gz
          /opt/cfn/bin/cfn-init -v --stack ${AWS::StackId} --region ${AWS::Region} --resource Instance --configsets boot
          /opt/cfn/bin/cfn-signal -e $? --stack ${AWS::StackId} --region ${AWS::Region} --resource Instance

  SecurityGroup:
    Type: AWS::EC2::SecurityGroup
    Properties:
      GroupDescription: Container instances, with no way in but Session Manager
      VpcId: !Ref Vpc

  Profile:
    Type: AWS::IAM::InstanceProfile
    Properties:
      Roles: [!Ref Role]

  Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: '2012-10-17'
        Statement:
          - {Effect: Allow, Principal: {Service: ec2.amazonaws.com}, Action: 'sts:AssumeRole'}
      ManagedPolicyArns:
        - !Sub arn:${AWS::Partition}:iam::aws:policy/service-role/AmazonEC2ContainerServiceforEC2Role
        - !Sub arn:${AWS::Partition}:iam::aws:policy/AmazonSSMManagedInstanceCore

Outputs:
  Cluster:
    Value: !Ref Cluster
  Instance:
    Value: !Ref Instance
