// Written by `carry install` and removed by `carry uninstall`.
import { spawn } from "node:child_process"

const PROGRAM = "{program}"
const CLIENT = "{id}"
const TIMEOUT_MS = 30_000

/** Passes an event to `carry hook`. Resolves to what that printed, or to "" whatever goes wrong. */
function hook(payload) {
  return new Promise((resolve) => {
    const options = { stdio: ["pipe", "pipe", "ignore"], timeout: TIMEOUT_MS, windowsHide: true }
    const child = spawn(PROGRAM, ["hook", CLIENT], options)
    let output = ""
    child.stdout.setEncoding("utf8").on("data", (text) => (output += text))
    child.on("error", () => resolve("")).on("close", () => resolve(output.trim()))
    child.stdin.on("error", () => {}).end(JSON.stringify(payload))
  }).catch(() => "")
}
