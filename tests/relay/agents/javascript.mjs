// The JavaScript SDK. It has no agent loop, so the model writes the A2A events themselves.
import { AgentCard, Message, StreamResponse } from "@a2a-js/sdk";
import { AgentEvent, DefaultRequestHandler, InMemoryTaskStore } from "@a2a-js/sdk/server";
import { UserBuilder, agentCardHandler, jsonRpcHandler } from "@a2a-js/sdk/server/express";
import express from "express";

const EXTENSION = "https://example.com/ext/citations/v1";
const waiting = new Map();

async function eventsFor(turn) {
  const body = JSON.stringify({ model: "a2a-1.0", messages: [{ role: "user", content: JSON.stringify(turn) }] });
  const reply = await fetch(`${process.env.MODEL_URL}/chat/completions`, { method: "POST", body });
  return JSON.parse((await reply.json()).choices[0].message.content);
}

function publish(bus, event) {
  const { $case, value } = StreamResponse.fromJSON(event).payload;
  bus.publish(AgentEvent[$case](value));
}

const executor = {
  async execute({ taskId, contextId, task, userMessage, context }, bus) {
    if (context.requestedExtensions?.includes(EXTENSION)) context.addActivatedExtension(EXTENSION);
    const events = await eventsFor({ taskId, contextId, new: !task, message: Message.toJSON(userMessage) });
    if (task && !waiting.has(taskId)) bus.publish(AgentEvent.task(task));
    for (const event of events) {
      if (event === "wait") await new Promise((stop) => waiting.set(taskId, { contextId, stop }));
      else publish(bus, event);
    }
  },

  async cancelTask(taskId, bus) {
    const { contextId, stop } = waiting.get(taskId);
    const message = { messageId: crypto.randomUUID(), role: "ROLE_AGENT", parts: [{ text: "Stopped at page 3." }] };
    publish(bus, { statusUpdate: { taskId, contextId, status: { state: "TASK_STATE_CANCELED", message } } });
    stop();
  },
};

const card = AgentCard.fromJSON({
  name: "Analyst",
  description: "Reads reports.",
  version: "1",
  capabilities: { streaming: true, extensions: [{ uri: EXTENSION }] },
  supportedInterfaces: [{ url: process.env.URL, protocolBinding: "JSONRPC", protocolVersion: "1.0" }],
  defaultInputModes: ["text/plain"],
  defaultOutputModes: ["text/plain"],
});
const requestHandler = new DefaultRequestHandler(card, new InMemoryTaskStore(), executor);
express()
  .use("/.well-known/agent-card.json", agentCardHandler({ agentCardProvider: requestHandler }))
  .use(jsonRpcHandler({ requestHandler, userBuilder: UserBuilder.noAuthentication }))
  .listen({ fd: Number(process.env.SOCKET) });
