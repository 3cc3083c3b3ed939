#!/usr/bin/env node
// The `carry` command of the npm package. It finds the native program in this system's package and runs it.
'use strict'

const { spawn } = require('node:child_process')
const fs = require('node:fs')
const { constants } = require('node:os')
const path = require('node:path')
const { isatty } = require('node:tty')

/** @type {{ name: string, version: string, carry: { packages: Record<string, string> } }} */
const manifest = JSON.parse(fs.readFileSync(path.join(__dirname, 'package.json'), 'utf8'))
const isWindows = process.platform === 'win32'

/** @type {Record<string, string>} */
const GLIBC_LOADERS = { 'linux-x64': '/lib64/ld-linux-x86-64.so.2', 'linux-arm64': '/lib/ld-linux-aarch64.so.1' }
/** The folders in which npx, `pnpm dlx`, `yarn dlx` and bunx keep a package for the time being. */
const CACHE = /[\\/](_npx|pnpm(-cache)?[\\/]dlx|dlx-\d+|bunx-\d+-[^\\/]+)[\\/]/
const FROM_SOURCE = "build it with `cargo install --locked --path crates/carry-cli` in a clone of carry's repository"

/**
 * @param {string} message
 * @param {string} hint
 * @returns {never}
 */
function fail(message, hint) {
  fs.writeSync(2, `error: ${message}\nhint: ${hint}\n`)
  process.exit(1)
}

/** @returns {string} The native program's path. */
function findProgram() {
  const system = `${process.platform}-${process.arch}`
  const name = manifest.carry.packages[system]
  if (!name) fail(`carry has no prebuilt program for ${system}`, FROM_SOURCE)
  const loader = GLIBC_LOADERS[system]
  if (loader && !fs.existsSync(loader)) {
    fail("carry's prebuilt program needs glibc, which this system lacks (Alpine, for one, has musl)", FROM_SOURCE)
  }

  const reinstall = `install version ${manifest.version} of both ${manifest.name} and ${name}, without --omit=optional`
  let found
  try {
    found = require.resolve(`${name}/package.json`)
  } catch {
    fail(`the package ${name}, which has carry's program for this system, is not installed`, reinstall)
  }
  const { version } = require(found)
  if (version !== manifest.version) {
    fail(`${manifest.name} is version ${manifest.version}, but ${name} is version ${version}`, reinstall)
  }
  const program = path.join(path.dirname(found), 'bin', isWindows ? 'carry.exe' : 'carry')
  try {
    fs.accessSync(program, fs.constants.X_OK)
  } catch {
    fail(`${program} is missing, or may not be run`, reinstall)
  }
  return program
}

/**
 * Whether the command is `carry install`, which writes the program's path into the assistants' settings.
 * @param {string[]} args
 * @returns {boolean}
 */
function installsHooks(args) {
  const command = args.find((arg, index) => !arg.startsWith('-') && args[index - 1] !== '--cwd')
  return command === 'install' && !args.some(arg => ['-h', '--help'].includes(arg))
}

/**
 * Runs the program as a child on the same terminal, passes signals on, and ends as it does.
 * @param {string} program
 * @param {string[]} args
 * @returns {void}
 */
function runAsChild(program, args) {
  /** @type {NodeJS.Signals[]} */
  const keys = ['SIGINT', isWindows ? 'SIGBREAK' : 'SIGQUIT']
  /** @type {NodeJS.Signals[]} */
  const signals = [...keys, 'SIGTERM', 'SIGHUP']
  // A terminal sends a key's signal to the child too. Windows does so with every event, and `kill` there is final.
  const hasTerminal = [0, 1, 2].some(isatty)
  for (const signal of signals) {
    process.on(signal, () => {
      if (!isWindows && !(hasTerminal && keys.includes(signal))) child.kill(signal)
    })
  }

  const child = spawn(program, args, { stdio: 'inherit' })
  child.on('error', error => fail(`cannot run ${program}: ${error.message}`, FROM_SOURCE))
  child.on('exit', (code, signal) => {
    if (!signal) process.exit(code)
    process.removeAllListeners(signal)
    process.kill(process.pid, signal)
    // Node ignores a few signals, such as SIGPIPE. This is what a shell reports for them.
    process.exit(128 + constants.signals[signal])
  })
}

const program = findProgram()
const args = process.argv.slice(2)
if (installsHooks(args) && CACHE.test(program)) {
  fail(
    'this copy of carry is in the cache of npx or a tool like it, so hooks would break once the cache is cleared',
    'install carry with `npm install --global`, then run `carry install`',
  )
}
// From Node 22.15 on, the program can take this process over, so that nothing stands between it and its caller.
if (!isWindows && process.execve) process.execve(program, [program, ...args], process.env)
else runAsChild(program, args)
