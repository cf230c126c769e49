// Written by `handoff setup`. Delete this line to keep your own changes.
// opencode has no command hooks, so this gives `handoff hook opencode` what Claude Code's hooks would get.
import { spawn } from "node:child_process"

const { program, environment } = LAUNCHER

export const Handoff = async ({ directory }) => {
  const briefs = new Map()
  const notices = new Map()
  const lastWords = new Map()
  const subagents = new Set()

  // Resolves to what the hook printed. No fault of Handoff's may reach the session.
  const send = (event, session, fields = {}) =>
    new Promise((resolve) => {
      if (!session || subagents.has(session)) return resolve("")
      const payload = JSON.stringify({ hook_event_name: event, session_id: session, cwd: directory, ...fields })
      const child = spawn(program[0], [...program.slice(1), "hook", "opencode"], {
        env: { ...process.env, ...environment },
        stdio: ["pipe", "pipe", "ignore"],
        timeout: 30_000,
      })
      let printed = ""
      child.stdout.setEncoding("utf8").on("data", (text) => (printed += text))
      child.on("error", () => resolve("")).on("close", () => resolve(printed.trim()))
      child.stdin.on("error", () => {}).end(payload)
    }).catch(() => "")

  // The system prompt is rebuilt for every request, so a session's brief is fetched once and kept.
  const start = (session, source) => {
    if (!briefs.has(session)) briefs.set(session, send("SessionStart", session, { source }))
    return briefs.get(session)
  }

  return {
    event: async ({ event: { type, properties = {} } }) => {
      const { sessionID: session, info, part, error } = properties
      if (type === "session.created") {
        if (info?.parentID) subagents.add(info.id)
        else await start(info?.id ?? session, "startup")
      } else if (type === "message.part.updated" && part?.type === "text" && part.time?.end) {
        lastWords.set(part.sessionID, part.text)
      } else if (type === "message.part.updated" && part?.type === "tool" && part.state?.status === "error") {
        const failure = { tool_name: part.tool, tool_input: part.state.input, error: part.state.error }
        await send("PostToolUseFailure", part.sessionID, { ...failure, tool_use_id: part.callID })
      } else if (type === "session.compacted") {
        await send("PostCompact", session)
      } else if (type === "session.error") {
        await send("StopFailure", session, { error: error?.data?.message ?? error?.name })
      } else if (type === "session.idle") {
        await send("Stop", session, { last_assistant_message: lastWords.get(session) })
      }
    },
    "chat.message": async ({ sessionID: session }, { parts = [] }) => {
      await start(session, "resume")
      const typed = parts.filter((part) => part.type === "text" && !part.synthetic)
      notices.set(session, await send("UserPromptSubmit", session, { prompt: typed.map((part) => part.text).join("\n") }))
    },
    "tool.execute.before": async ({ tool, sessionID, callID }, output) => {
      await send("PreToolUse", sessionID, { tool_name: tool, tool_input: output?.args, tool_use_id: callID })
    },
    "tool.execute.after": async ({ tool, sessionID, callID, args }, output) => {
      const tool_response = output?.content ? output : { stdout: output?.output, exit_code: output?.metadata?.exit }
      await send("PostToolUse", sessionID, { tool_name: tool, tool_input: args, tool_response, tool_use_id: callID })
    },
    "experimental.session.compacting": async ({ sessionID }) => {
      await send("PreCompact", sessionID, { trigger: "auto" })
    },
    "experimental.chat.system.transform": async ({ sessionID: session }, output) => {
      output.system.push(...[await start(session, "resume"), notices.get(session)].filter(Boolean))
    },
  }
}
