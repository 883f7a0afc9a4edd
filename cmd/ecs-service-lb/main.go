// Command ecs-service-lb is the Lambda entry point of Org::ECS::ServiceLoadBalancerAttach.
package main

import (
	"os"

	"github.com/aws/aws-lambda-go/lambda"

	servicelb "example.com/cfn-ecs/resource-types/ecs-service-lb"
)

func main() {
	resource := servicelb.New(nil)
	resource.Log = os.Stdout
	lambda.Start(resource)
}
