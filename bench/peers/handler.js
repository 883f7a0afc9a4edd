// A Node function that answers one Read with one ECS call. It asks the runtime API itself, which costs less than
// Lambda's own runtime client would. With the argument "client" it loads the ECS client alone.
const http = require("http");
const ECS = process.argv[2] === "client" ? require("aws-sdk/clients/ecs") : require("aws-sdk").ECS;

const invocations = `http://${process.env.AWS_LAMBDA_RUNTIME_API}/2018-06-01/runtime/invocation`;

function next() {
  http.get(`${invocations}/next`, (response) => {
    let body = "";
    response.on("data", (chunk) => (body += chunk));
    response.on("end", async () => {
      const answer = await handle(JSON.parse(body).requestData.resourceProperties);
      const url = `${invocations}/${response.headers["lambda-runtime-aws-request-id"]}/response`;
      http.request(url, { method: "POST" }, (reply) => reply.resume().on("end", next)).end(JSON.stringify(answer));
    });
  });
}

async function handle(properties) {
  const ecs = new ECS({ endpoint: process.env.AWS_ENDPOINT_URL });
  const call = properties.TaskDefinitionArn
    ? ecs.describeTaskDefinition({ taskDefinition: properties.TaskDefinitionArn })
    : ecs.describeServices({ cluster: properties.Cluster, services: [properties.Service] });
  return { status: "SUCCESS", resourceModel: await call.promise() };
}

next();
