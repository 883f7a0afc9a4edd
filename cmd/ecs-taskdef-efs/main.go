// Command ecs-taskdef-efs is the Lambda entry point of Org::ECS::TaskDefinitionEFS.
package main

import (
	"os"

	"github.com/aws/aws-lambda-go/lambda"

	taskdef "example.com/cfn-ecs/resource-types/ecs-taskdef-efs"
)

func main() {
	resource := taskdef.New(nil)
	resource.Log = os.Stdout
	lambda.Start(resource)
}
