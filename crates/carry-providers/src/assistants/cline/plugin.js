// This passes the start and the end of each of Cline's turns to `carry hook`, and adds the answer to the conversation.
// Cline loads the plugin anew for each session.
let session
let lastTurn

const send = (name, source) => hook({ hook_event_name: name, source, last_turn: lastTurn, ...session })
const isSummary = (message) => String(message.metadata?.kind).startsWith("compaction")

export default {
  name: "carry",
  manifest: { capabilities: ["hooks"] },
  setup(_, context) {
    session = { session_id: context.session?.sessionId, cwd: context.cwd ?? context.workspaceInfo?.rootPath }
  },
  hooks: {
    async beforeRun({ snapshot: { parentAgentId, messages } }) {
      if (parentAgentId) return
      const isNew = !messages.some((message) => message.role === "assistant" || isSummary(message))
      const appendContext = await (isNew ? send("SessionStart", "startup") : send("UserPromptSubmit"))
      lastTurn = Date.now()
      if (appendContext) return { appendContext }
    },
    async afterRun({ snapshot, result }) {
      if (!snapshot.parentAgentId) await send(result.status === "failed" ? "StopFailure" : "Stop")
    },
  },
}
