'use strict';
// Uses the Node package as the scenarios tell it to. agent.py is its twin.

const { once } = require('events');
const readline = require('readline');

const timerd = require('../../client/node');

const gates = new Map();
let timers;

const say = (message) => console.log(JSON.stringify(message));

function gate(name) {
  if (!gates.has(name)) {
    const made = {};
    made.opened = new Promise((resolve) => (made.open = resolve));
    gates.set(name, made);
  }
  return gates.get(name);
}

async function handle(job) {
  const orders = job.payload ?? {};
  say({ began: job.name, attempt: job.attempt, seq: job.seq, key: job.key ?? null });
  if (orders.progress) job.progress(orders.progress);
  if (orders.until === 'revoked') {
    if (!job.signal.aborted) await once(job.signal, 'abort');
    say({ revoked: job.name, reason: job.signal.reason.kind });
  }
  if (orders.until) await gate(job.name).opened;
  if (orders.raise === 'give_up') throw new timerd.GiveUp(orders.result);
  if (orders.raise === 'later') throw new timerd.Later('1h');
  if (orders.raise === 'skip') throw new timerd.Skip();
  if (orders.raise && job.attempt === 1) throw new Error(orders.raise);
  if (orders.return === 'unsendable') return 1n;
  return orders.return === 'huge' ? 'x'.repeat(2 ** 21) : orders.result;
}

async function relay(events) {
  for await (const { method, name = null, count = null } of events)
    say({ event: method, name, count });
}

const commands = {
  connect: async (options) => void (timers = await timerd.connect(options)),
  call: ({ method, params }) => timers.call(method, params),
  set_many: (args) => timers.setMany(args.timers),
  result: ({ name, ...options }) => timers.result(name, options),
  run: ({ name, ...options }) => timers.run(name, options),
  subscribe: async ({ match, ...options }) => void relay(await timers.subscribe(match, options)),
  open: ({ name }) => gate(name).open(),
  async names(filters) {
    const names = [];
    for await (const timer of timers.each(filters)) names.push(timer.name);
    return names;
  },
  async work({ queue, ...options }) {
    const worker = new timerd.Worker(queue, handle, options);
    await worker.ready;
    await once(process, 'SIGTERM');
    await worker.close();
    process.exit(0);
  },
};

readline.createInterface(process.stdin).on('line', async (line) => {
  const [answers, { do: command, ...args }] = JSON.parse(line);
  try {
    say({ answers, result: await commands[command](args) ?? null });
  } catch (error) {
    if (!(error instanceof timerd.TimerdError)) throw error;
    const { kind, param = null, reason = null, outcomes = [] } = error;
    say({ answers, kind, param, reason, outcomes: outcomes.map((each) => each.kind ?? 'ok') });
  }
});
