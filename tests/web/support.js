'use strict';
// Private programs, and the browser. timerd and timerctl come from $PATH.

const { execFileSync, spawn } = require('child_process');
const { once } = require('events');
const fs = require('fs');
const os = require('os');
const path = require('path');
const readline = require('readline');
const { setTimeout: sleep } = require('timers/promises');

const PATIENCE_MS = 60000;

const children = new Set();
process.on('exit', () => children.forEach((child) => child.kill('SIGKILL')));

function start(program, words, env = {}) {
  const child = spawn(program, words,
    { env: { ...process.env, ...env }, stdio: ['ignore', 'pipe', 'inherit'] });
  children.add(child);
  child.ended = once(child, 'exit').finally(() => children.delete(child));
  child.stop = async () => {
    child.kill();
    return (await child.ended)[0];
  };
  return child;
}

async function firstLine(child) {
  for await (const line of readline.createInterface({ input: child.stdout })) return line;
  throw new Error(`${child.spawnargs.join(' ')} printed nothing`);
}

async function until(condition) {
  const deadline = Date.now() + PATIENCE_MS;
  while (!await condition()) {
    if (Date.now() > deadline) throw new Error(`never came true: ${condition}`);
    await sleep(20);
  }
}

class Site {
  constructor() {
    this.folder = fs.mkdtempSync(path.join(os.tmpdir(), 'timerd-web-'));
    this.env = { TIMERD_SOCKET: path.join(this.folder, 'timerd.sock') };
    this.programs = [];
  }

  start(program, ...words) {
    this.programs.unshift(start(program, words, this.env));
    return this.programs[0];
  }

  async startDaemon(...words) {
    this.daemon = this.start('timerd', '--socket', this.env.TIMERD_SOCKET,
      '--state-dir', this.folder, '--log-level', 'error', ...words);
    await until(() => this.tryTo('status').status === 0);
  }

  async joinFleet(name) {
    this.daemon = this.start(process.env.TIMERD_FLEET_PROGRAM, name, '--socket',
      this.env.TIMERD_SOCKET, '--log-level', 'error');
    await until(() => this.tryTo('status').status === 0);
  }

  async startWeb(...words) {
    const child = this.start('timerctl', 'web', ...words);
    const url = new URL(await firstLine(child));
    return { child, url, token: url.hash.replace('#token=', '') };
  }

  ctl(...words) {
    return execFileSync('timerctl', words,
      { env: { ...process.env, ...this.env }, encoding: 'utf8', stdio: 'pipe' });
  }

  tryTo(...words) {
    try {
      return { status: 0, stdout: this.ctl(...words) };
    } catch (error) {
      return error;
    }
  }

  call(method, params = {}) {
    return JSON.parse(this.ctl('call', method, JSON.stringify(params)));
  }

  async end() {
    await Promise.all(this.programs.map((program) => program.stop()));
    fs.rmSync(this.folder, { recursive: true });
  }
}

/** $CHROMIUM, or the one in $PATH; undefined if there is none. */
function findChromium() {
  return process.env.CHROMIUM || process.env.PATH.split(':')
    .map((folder) => path.join(folder, 'chromium')).find((file) => fs.existsSync(file));
}

function launchBrowser() {
  const tools = execFileSync(path.join(__dirname, '../packages/node-tools'), { encoding: 'utf8' });
  return require(path.join(tools.trim(), 'playwright-core')).chromium.launch({
    executablePath: findChromium(), args: ['--disable-gpu', '--disable-quic'],
  });
}

function requireChromium() {
  if (findChromium()) return;
  console.log('skipped: the page\'s tests need chromium in $PATH, or $CHROMIUM');
  process.exit(77);
}

/** Its `faults` gather what it throws or logs, and what it asks of another host. */
async function openPage(options) {
  const page = await (await launchBrowser()).newPage(options);
  const faults = page.faults = [];
  page.setDefaultTimeout(PATIENCE_MS);
  page.on('pageerror', (error) => faults.push(error.stack));
  page.on('console', (line) => /^Failed to load/.test(line.text()) || faults.push(line.text()));
  page.on('request', (sent) => {
    if (new URL(sent.url()).hostname !== '127.0.0.1') faults.push(sent.url());
  });
  page.see = (text, within = 'body') =>
    page.locator(within).getByText(text).locator('visible=true').first().waitFor();
  return page;
}

const tests = [];

function test(name, body) {
  tests.push({ name, body });
}

/** A test builds on those before it, so the first failure ends the run. */
async function runTests(setUp, tearDown) {
  let passed = 0;
  try {
    await setUp();
    for (const { name, body } of tests) {
      console.log(name);
      await body();
      passed++;
    }
  } catch (error) {
    console.log(error);
  }
  await tearDown();
  console.log(`# results: ${passed} passed, ${tests.length - passed} failed, 0 skipped`);
  process.exit(passed === tests.length ? 0 : 1);
}

module.exports = {
  PATIENCE_MS, Site, findChromium, firstLine, launchBrowser, openPage, requireChromium, runTests,
  start, test, until,
};
