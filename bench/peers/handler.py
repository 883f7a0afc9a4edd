"""A Python function that answers one Read with one ECS call.

It asks the runtime API itself, which costs less than Lambda's own runtime client would.
"""

import http.client
import json
import os

import boto3  # type: ignore[import-untyped]

INVOCATIONS = "/2018-06-01/runtime/invocation"


def handle(properties: dict[str, str]) -> dict[str, object]:
    ecs = boto3.client("ecs", endpoint_url=os.environ["AWS_ENDPOINT_URL"])
    if "TaskDefinitionArn" in properties:
        model = ecs.describe_task_definition(taskDefinition=properties["TaskDefinitionArn"])
    else:
        model = ecs.describe_services(cluster=properties["Cluster"], services=[properties["Service"]])
    return {"status": "SUCCESS", "resourceModel": model}


def main() -> None:
    runtime = http.client.HTTPConnection(os.environ["AWS_LAMBDA_RUNTIME_API"])
    while True:
        runtime.request("GET", f"{INVOCATIONS}/next")
        request = runtime.getresponse()
        answer = handle(json.load(request)["requestData"]["resourceProperties"])
        request_id = request.headers["Lambda-Runtime-Aws-Request-Id"]
        runtime.request("POST", f"{INVOCATIONS}/{request_id}/response", json.dumps(answer))
        runtime.getresponse().read()


if __name__ == "__main__":
    main()
