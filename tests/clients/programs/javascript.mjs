// The official JavaScript client, on the binding that the second argument names, and to the tenant in any third.
import { SendMessageRequest, StreamResponse, Task } from "@a2a-js/sdk";
import { ClientFactory, JsonRpcTransportFactory, RestTransportFactory } from "@a2a-js/sdk/client";

const [url, binding, tenant] = process.argv.slice(2);
const Transport = { JSONRPC: JsonRpcTransportFactory, "HTTP+JSON": RestTransportFactory }[binding];
const client = await new ClientFactory({ transports: [new Transport()] }).createFromUrl(url);
const options = { serviceParameters: { Authorization: `Bearer ${process.env.TOKEN}` } };

const request = (text, taskId) =>
  SendMessageRequest.fromJSON({
    tenant,
    message: { messageId: crypto.randomUUID(), role: "ROLE_USER", parts: [{ text }], taskId },
  });
const texts = (holder) => holder?.parts.map((part) => part.text) ?? [];

function summary(events) {
  const status = events.map((event) => (event.task ?? event.statusUpdate)?.status).findLast(Boolean);
  const artifacts = events.flatMap((event) => event.task?.artifacts ?? event.artifactUpdate?.artifact ?? []);
  return {
    id: events[0].task.id,
    events: events.length,
    state: status.state,
    says: texts(status.message),
    result: artifacts.flatMap(texts),
  };
}

async function stream(text, taskId) {
  const events = [];
  for await (const event of client.sendMessageStream(request(text, taskId), options)) {
    events.push(StreamResponse.toJSON(event));
  }
  return summary(events);
}

const delegated = summary([{ task: Task.toJSON(await client.sendMessage(request("Count the cafés"), options)) }]);
const asked = await stream("Fix the login test");
const answered = await stream("main", asked.id);
console.log(JSON.stringify([delegated, asked, answered]));
