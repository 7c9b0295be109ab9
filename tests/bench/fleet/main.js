// The works and their sizes. See `run`.
'use strict';

const { Fleet } = require('./fleet');
const { Graphile } = require('./graphile');
const { printHeading, printRow, units } = require('./report');
const trials = require('./trials');

const PATIENCE_MS = 180e3;

const [program, ...words] = process.argv.slice(2);
const options = { rounds: 5, isQuick: false, works: [] };

function sized(count) {
  return options.isQuick ? count / 20 : count;
}

async function withSystem(system, trial) {
  const watchdog = setTimeout(() => {
    throw new Error('a trial has taken too long');
  }, PATIENCE_MS);
  await system.start();
  const figures = await trial(system);
  await system.stop();
  clearTimeout(watchdog);
  return figures;
}

// The figures of each round for the fleet, the peer and any further system. They take turns to go
// first.
async function compare(trial, { settings = {}, further = [], rounds = options.rounds } = {}) {
  const systems = [() => new Fleet(program, settings), () => new Graphile(settings), ...further];
  const results = systems.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (let turn = 0; turn < systems.length; turn++) {
      const index = (round + turn) % systems.length;
      results[index].push(await withSystem(systems[index](), trial));
    }
  }
  return results;
}

function row(figure, [ours, theirs], key, unit) {
  const column = (rounds) => rounds && rounds.map((figures) => figures[key]);
  return { figure, unit, ours: column(ours), theirs: column(theirs) };
}

async function rateRows(figure, trial, count) {
  const results = await compare((system) => trial(system, sized(count)));
  return [row(figure, results, 'rate', units.rate)];
}

async function takeoverRows(count, faults, settings) {
  const rounds = await withSystem(new Fleet(program, settings), (fleet) =>
    trials.takeovers(fleet, sized(count), faults, options.rounds));
  const size = `${sized(count).toLocaleString('en-US')} timers`;
  return faults.map((fault) => row(`${size}, after a ${fault}`, [rounds], fault, units.seconds));
}

const works = {
  durable: () => rateRows('pipelined durable sets', trials.pipelinedSets, 100000),
  single: () => rateRows('one set at a time', trials.singleSets, 1000),
  jobs: () => rateRows('jobs taken and acknowledged', trials.jobs, 50000),
  async late() {
    const [fleet, tuned, untuned] = await compare((system) => trials.lateness(system, sized(700)), {
      further: [() => new Graphile({ isTuned: false })],
    });
    return [
      row('lateness of a job, p50', [fleet, tuned], 'p50', units.seconds),
      row('p99', [fleet, tuned], 'p99', units.seconds),
      row('early jobs', [fleet, tuned], 'early', units.count),
      row('p50, with the peer untuned', [fleet, untuned], 'p50', units.seconds),
      row('p99, with the peer untuned', [fleet, untuned], 'p99', units.seconds),
    ];
  },
  sql: () => rateRows('sets in SQL, a commit each', trials.setsInSql, 5000),
  async delay() {
    const measure = async (count, gapMsOf) => [[await withSystem(new Fleet(program), (fleet) =>
      trials.delayOfSql(fleet, count, gapMsOf))]];
    // A host is idle again a second after a request. These gaps then fall evenly among its looks.
    const idle = await measure(options.isQuick ? 2 : 25, (share) => 1100 + 880 * share);
    const busy = await measure(sized(200), (share) => 5 + 10 * share);
    return [
      row('from a commit in SQL to its job, p50, on an idle fleet', idle, 'p50', units.seconds),
      row('while more keep coming', busy, 'p50', units.seconds),
    ];
  },
  async bystander() {
    const results = await compare((system) => trials.otherCommits(system, sized(500)));
    return [
      row('another commit of the application, p50, while it sets jobs in SQL', results, 'beside',
        units.seconds),
      row('as a multiple of that while it inserts plain rows', results, 'multiple', units.multiple),
    ];
  },
  takeover: async () => [
    ...(await takeoverRows(10000, ['kill', 'stop', 'freeze'])),
    ...(await takeoverRows(10000, ['cut'], { isTapped: true })),
  ],
  million: () => takeoverRows(1000000, ['kill', 'freeze']),
  async idle() {
    const results = await compare((system) => trials.idle(system, options.isQuick ? 1 : 4), {
      settings: { isTapped: true },
      rounds: 1,
    });
    return [row('queries of the busiest host', results, 'queries', units.queries)];
  },
};

function readOptions() {
  while (words.length > 0) {
    const word = words.shift();
    if (word === '--quick') Object.assign(options, { isQuick: true, rounds: 1 });
    else if (word === '--rounds' && /^[1-9]\d?$/.test(words[0])) options.rounds = +words.shift();
    else if (Object.keys(works).includes(word)) options.works.push(word);
    else return false;
  }
  return Boolean(program);
}

async function main() {
  await printHeading(options.rounds);
  for (const work of options.works.length > 0 ? options.works : Object.keys(works)) {
    for (const result of await works[work]()) printRow({ work, ...result });
  }
}

if (!readOptions()) {
  console.error('usage: ./dev bench fleet [--quick] [--rounds N] [WORK]...');
  console.error('The works are %s.', Object.keys(works).join(', '));
  process.exit(2);
}
// The hosts end with this process, so a failure needs no more than an exit.
for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
main();
