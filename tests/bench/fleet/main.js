// The works, their sizes and their goals. See `run`.
'use strict';

const { Fleet } = require('./fleet');
const { Graphile } = require('./graphile');
const { goals, printHeading, printRow, units } = require('./report');
const trials = require('./trials');

const PATIENCE_MS = 180e3;

const [program, ...words] = process.argv.slice(2);
const options = { rounds: 3, isQuick: false, works: [] };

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

function row(figure, [ours, theirs], key, unit, goal) {
  const column = (rounds) => rounds && rounds.map((figures) => figures[key]);
  return { figure, unit, goal, ours: column(ours), theirs: column(theirs) };
}

async function rateRows(figure, trial, count, ratio) {
  const results = await compare((system) => trial(system, sized(count)));
  return [row(figure, results, 'rate', units.rate, goals.ratioAtLeast(ratio))];
}

// `limits` has the goal for each fault, in seconds.
async function takeoverRows(count, limits, settings) {
  const faults = Object.keys(limits);
  const rounds = await withSystem(new Fleet(program, settings), (fleet) =>
    trials.takeovers(fleet, sized(count), faults, options.rounds));
  return faults.map((fault) =>
    row(`${sized(count).toLocaleString('en-US')} timers, after a ${fault}`, [rounds], fault,
      units.seconds, goals.atMost(limits[fault], units.seconds)));
}

const works = {
  durable: () => rateRows('pipelined durable sets', trials.pipelinedSets, 100000, 3),
  single: () => rateRows('one set at a time', trials.singleSets, 1000, 1),
  jobs: () => rateRows('jobs taken and acknowledged', trials.jobs, 50000, 1.5),
  async late() {
    const [fleet, tuned, untuned] = await compare((system) => trials.lateness(system, sized(700)), {
      further: [() => new Graphile({ isTuned: false })],
    });
    return [
      row('lateness of a job, p50', [fleet, tuned], 'p50', units.seconds, goals.aThird),
      row('p99', [fleet, tuned], 'p99', units.seconds, goals.aThird),
      row('early jobs', [fleet, tuned], 'early', units.count, goals.never),
      row('p50, with the peer untuned', [fleet, untuned], 'p50', units.seconds),
      row('p99, with the peer untuned', [fleet, untuned], 'p99', units.seconds),
    ];
  },
  async sql() {
    const rows = await rateRows('sets in SQL, a commit each', trials.setsInSql, 10000, 1);
    const paces = [['on an idle fleet', 20, 1200, 0.15], ['while more keep coming', 200, 10, 0.02]];
    for (const [pace, count, gapMs, limit] of paces) {
      const rounds = [await withSystem(new Fleet(program), (fleet) =>
        trials.delayOfSql(fleet, sized(count), gapMs))];
      rows.push(row(`from the commit to the job, p50, ${pace}`, [rounds], 'p50', units.seconds,
        goals.atMost(limit, units.seconds)));
    }
    return rows;
  },
  takeover: async () => [
    ...(await takeoverRows(10000, { kill: 0.25, stop: 0.25, freeze: 4 })),
    ...(await takeoverRows(10000, { cut: 4 }, { isTapped: true })),
  ],
  million: () => takeoverRows(1000000, { kill: 3.25, freeze: 7 }),
  async idle() {
    const results = await compare((system) => trials.idle(system, options.isQuick ? 1 : 4), {
      settings: { isTapped: true },
      rounds: 1,
    });
    const goal = goals.atMost(5, units.queries);
    return [row('queries of the busiest host', results, 'queries', units.queries, goal)];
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
    for (const result of await works[work]()) {
      printRow({ work, ...result, goal: options.isQuick ? null : result.goal });
    }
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
