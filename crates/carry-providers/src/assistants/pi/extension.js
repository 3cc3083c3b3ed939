// This passes pi's events to `carry hook`. What that answers to a prompt goes to the model as a hidden message.
export default function (pi) {
  const send = (name, context, source) =>
    hook({
      hook_event_name: name,
      session_id: context.sessionManager.getSessionId(),
      transcript_path: context.sessionManager.getSessionFile(),
      cwd: context.cwd,
      source,
      headless: !context.hasUI,
    })

  pi.on("session_start", async ({ reason }, context) => {
    const hasHistory = context.sessionManager.getEntries().some((entry) => entry.type === "message")
    await send("SessionStart", context, hasHistory ? "resume" : reason === "new" ? "clear" : "startup")
  })
  // pi stores a template as the text that it stands for, and another extension's message as if it were typed.
  pi.on("input", ({ text, source, streamingBehavior }) => {
    const name = /^\/(\S+)/.exec(text)?.[1]
    if (source === "extension") pi.appendEntry("carry-not-typed", { text })
    else if (!streamingBehavior && pi.getCommands().some((command) => command.name === name))
      pi.appendEntry("carry-command", { text })
  })
  pi.on("before_agent_start", async (_, context) => {
    const content = await send("UserPromptSubmit", context)
    if (content) return { message: { customType: "carry", content, display: false } }
  })
  pi.on("agent_end", async ({ messages }, context) => {
    await send(messages.at(-1)?.stopReason === "error" ? "StopFailure" : "Stop", context)
  })
  pi.on("session_before_compact", async (_, context) => void (await send("PreCompact", context)))
  pi.on("session_compact", async (_, context) => void (await send("SessionStart", context, "compact")))
  pi.on("session_shutdown", async (_, context) => void (await send("SessionEnd", context)))
}
