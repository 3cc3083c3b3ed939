// This passes the client's events to `carry hook`, and adds the answer to the session's system prompt.
import { appendFileSync } from "node:fs"

const HEADLESS = process.argv.includes("run")
const NOTICE = /^\[carry notice\] (.*)\n?/

/** Shows the user the notice that a reply opens with, if any, and returns the rest. Only OpenCode 1 passes a `client`. */
function withoutNotice(reply, client) {
  const [line, message] = NOTICE.exec(reply) ?? [""]
  const rest = reply.slice(line.length)
  const toast = async () => client?.tui?.showToast({ body: { message, variant: rest ? "info" : "warning" } })
  if (message) toast().catch(() => {})
  return rest
}

/** Tells `carry run` how a request stands, since OpenCode stores nothing while it waits out a limit. */
function logStatus(session, status) {
  const log = process.env.CARRY_REQUEST_LOG
  try {
    if (log && !HEADLESS) appendFileSync(log, JSON.stringify({ time: Date.now(), session, status }) + "\n")
  } catch {}
}

/** The sessions of one project folder. */
function sessions(cwd, client) {
  const send = async (name, id, source) =>
    withoutNotice(await hook({ hook_event_name: name, session_id: id, cwd, source, headless: HEADLESS }), client)
  // The system prompt is built anew for every request, so each session's handoff is kept.
  const handoffs = new Map()
  const start = (id, source) => handoffs.set(id, send("SessionStart", id, source))
  return {
    send,
    start,
    started: (id) => handoffs.get(id),
    handoff(id, source) {
      if (!handoffs.has(id)) start(id, source)
      return handoffs.get(id)
    },
  }
}

export default {
  id: "carry",

  // OpenCode 1.
  async server({ directory, client }) {
    const project = sessions(directory, client)
    const subagents = new Set()
    const spoken = new Set()
    return {
      // This keeps carry's MCP server from asking a script for notes.
      async config({ mcp }) {
        if (HEADLESS && mcp?.carry) mcp.carry.environment = { ...mcp.carry.environment, CARRY_NO_HOOKS: "1" }
      },
      // OpenCode stores a command as the text that it stands for, which would pass for the user's own words.
      async "command.execute.before"({ command, arguments: words }, { parts }) {
        const text = parts.find((part) => part.type === "text")
        if (text) text.metadata = { ...text.metadata, carry: { command, arguments: words } }
      },
      // What other sessions have done is stored with the prompt, so that it keeps its place in the history.
      async "chat.message"({ sessionID }, { message, parts }) {
        if (HEADLESS || subagents.has(sessionID)) return
        await project.started(sessionID)
        const text = await project.send("UserPromptSubmit", sessionID)
        const id = `${parts.at(-1)?.id ?? "prt_"}carry`
        if (text) parts.push({ id, sessionID, messageID: message.id, type: "text", text, synthetic: true })
      },
      async event({ event: { type, properties } }) {
        const id = properties?.sessionID ?? properties?.info?.id
        if (type === "session.created" && properties.info?.parentID) subagents.add(id)
        if (!id || subagents.has(id)) return
        if (type === "session.created") project.start(id, spoken.size ? "clear" : "startup")
        if (type === "session.compacted") project.start(id, "compact")
        if (type === "session.status") logStatus(id, properties.status)
        // A rate limit is retried until the user gives up, and then no error is announced.
        const isFirstRetry = type === "session.status" && properties.status?.attempt === 1
        if (type === "session.error" || isFirstRetry) await project.send("StopFailure", id)
        if (type === "session.idle") {
          spoken.add(id)
          await project.send("Stop", id)
        }
      },
      async "experimental.session.compacting"({ sessionID }) {
        if (!subagents.has(sessionID)) await project.send("PreCompact", sessionID)
      },
      async "experimental.chat.system.transform"({ sessionID }, { system }) {
        const text = sessionID && !subagents.has(sessionID) && (await project.handoff(sessionID, "resume"))
        if (text) system.push(text)
      },
      async dispose() {
        for (const id of spoken) await project.send("SessionEnd", id)
      },
    }
  },

  // OpenCode 2. Version 1 calls this too, without `session`.
  async setup(context) {
    const project = sessions(context.location?.directory ?? process.cwd())
    await context.session?.hook("context", async ({ sessionID, system }) => {
      const text = await project.handoff(sessionID, "startup")
      if (text) system.push({ type: "text", text })
    })
  },
}
