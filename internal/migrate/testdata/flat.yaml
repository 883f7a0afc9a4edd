# A flat definition in brackets, whose function is in another stack.
Parameters:
  Registrar:
    Type: String
  Size:
    Type: String
    Default: small
Conditions:
  Large: !Equals [!Ref Size, large]
Resources:
  Worker:
    Type: 'Custom::TaskDefinition'
    Version: '1.0'
    Properties: {
      ServiceToken: !Ref Registrar,
      ServiceTimeout: 60,
      family: worker,
      cpu: 256,
      memory: 512,
      executionRoleArn: "", # none needed
      pidMode: !If [Large, task, ""],
      containerDefinitions: [
        {
          "name": "worker",
          image: busybox,
          entryPoint: [],
          command: [work, ""],
          dockerLabels: {name: worker, image: "", Cpu: "007"},
          environment: [{name: EMPTY, value: ""}, {name: VERSION, value: "1.10"}]
        },
        !If [Large, {name: helper, image: busybox, essential: false}, !Ref 'AWS::NoValue']
      ],
      volumes: [{name: scratch, host: {sourcePath: ""}}, {name: cache, dockerVolumeConfiguration: {}}]
    }

  Announcement:
    Type: AWS::SSM::Parameter
    DependsOn: [Topic, Worker]
    Properties:
      Type: String
      Value: Worker
  Topic:
    Type: AWS::SNS::Topic
    DependsOn: Worker
  Record:
    Type: AWS::SSM::Parameter
    Properties:
      Type: String
      Value:
        Ref: Worker
Outputs:
  Worker:
    Value: !Ref Worker
    Export:
      Name: !Sub ${AWS::StackName}-worker
  Text:
    Value: !Sub 'Worker is ${Worker}, ${Worker.Arn}, and not ${!Worker}'
  Shadowed:
    Value: !Sub ['${Worker}', {Worker: !Ref Size}]
  Short:
    Value: !GetAtt Worker.Arn
  Long:
    Value:
      Fn::GetAtt: [Worker, taskDefinitionArn]
