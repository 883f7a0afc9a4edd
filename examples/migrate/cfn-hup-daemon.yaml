# An old template to try `cfn-ecs migrate` on. No update reaches the instance: Ubuntu has no /opt/aws/bin.
AWSTemplateFormatVersion: '2010-09-09'
Description: An Ubuntu instance whose message of the day should follow stack updates.

Parameters:
  Subnet:
    Type: AWS::EC2::Subnet::Id
    Description: A subnet from which a new instance reaches the internet, such as one of the default VPC.
  Image:
    Type: AWS::SSM::Parameter::Value<AWS::EC2::Image::Id>
    Default: /aws/service/canonical/ubuntu/server/22.04/stable/current/amd64/hvm/ebs-gp2/ami-id
  Message:
    Type: String
    Default: Hello

Resources:
  Instance:
    Type: AWS::EC2::Instance
    Metadata:
      AWS::CloudFormation::Init:
        configSets:
          boot: [message, updates]
          update: [message]
        message:
          files:
            /etc/motd:
              content: !Ref Message
        updates:
          files:
            /etc/cfn/cfn-hup.conf:
              content: !Sub |
                [main]
                stack=${AWS::StackId}
                region=${AWS::Region}
                interval=5
            /etc/cfn/hooks.d/message.conf:
              content: !Sub |
                [message]
                triggers=post.update
                path=Resources.Instance.Metadata.AWS::CloudFormation::Init.message
                action=/opt/aws/bin/cfn-init --stack ${AWS::StackId} --region ${AWS::Region} --resource Instance --configsets update
            /etc/systemd/system/cfn-hup.service:
              content: |
                [Unit]
                Description=The cfn-hup daemon
                After=network-online.target

                [Service]
                ExecStart=/opt/aws/bin/cfn-hup
                Restart=always

                [Install]
                WantedBy=multi-user.target
          commands:
            start:
              command: systemctl enable --now cfn-hup.service
    Properties:
      ImageId: !Ref Image
      InstanceType: t3.micro
      SubnetId: !Ref Subnet
      UserData:
        Fn::Base64: !Sub |
          #!/bin/bash
          apt-get update
          apt-get install -y python3-pip
          pip3 install https://s3.amazonaws.com/cloudformation-examples/aws-cfn-bootstrap-py3-latest.tar.gz
          cfn-init --stack ${AWS::StackId} --region ${AWS::Region} --resource Instance --configsets boot
