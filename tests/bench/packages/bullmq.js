'use strict';
// Gives the Node package and BullMQ the same work, in turn, for each round.

const { performance } = require('perf_hooks');

const bullmq = require('bullmq');

const timerd = require('../../../client/node');

const PAYLOAD = { text: 'x'.repeat(100) };
const HOUR = 3600000;
const connection = { path: process.env.REDIS_SOCKET };

// Each opens a queue, whose delays are in milliseconds.
const systems = {
  async timerd(queue) {
    const timers = await timerd.connect();
    const timer = ({ id, delay, data }) =>
      ({ name: `${queue}/${id}`, after: delay / 1000, queue, payload: data });
    return {
      add: (job) => timers.call('timer.set', timer(job)),
      addMany: (jobs) => timers.setMany(jobs.map(timer)),
      work(concurrency, handle) {
        const worker = new timerd.Worker(queue, (job) => handle(job.payload), { concurrency });
        return { ready: worker.ready, close: () => worker.close() };
      },
      close: () => timers.groupDelete(queue).then(() => timers.close()),
    };
  },
  async BullMQ(name) {
    const queue = new bullmq.Queue(name, { connection });
    await queue.waitUntilReady();
    const options = ({ id, delay }) => ({ jobId: `j${id}`, delay, removeOnComplete: true });
    return {
      add: (job) => queue.add('job', job.data, options(job)),
      async addMany(jobs) {
        for (let from = 0; from < jobs.length; from += 1000) {
          await queue.addBulk(jobs.slice(from, from + 1000)
            .map((job) => ({ name: 'job', data: job.data, opts: options(job) })));
        }
      },
      work(concurrency, handle) {
        const worker = new bullmq.Worker(name, async (job) => handle(job.data),
          { connection, concurrency });
        return { ready: worker.waitUntilReady(), close: () => worker.close() };
      },
      close: () => queue.obliterate({ force: true }).then(() => queue.close()),
    };
  },
};

const jobs = (count, delay) =>
  Array.from({ length: count }, (_, id) => ({ id, delay, data: PAYLOAD }));
const median = (values) => [...values].sort((a, b) => a - b)[values.length >> 1];

async function perSecond(count, work) {
  const start = performance.now();
  await work();
  return count / (performance.now() - start) * 1000;
}

/** Ends when `count` jobs have been answered. */
async function workOff(queue, count, handle = () => {}, feed = () => {}) {
  let worker;
  await new Promise((resolve) => {
    worker = queue.work(100, (data) => {
      handle(data);
      if (--count === 0) resolve();
    });
    worker.ready.then(feed);
  });
  await worker.close();
}

const works = {
  'bulk sets a second': (queue) => perSecond(50000, () => queue.addMany(jobs(50000, HOUR))),
  'single sets a second': (queue) => perSecond(2000, async () => {
    for (const job of jobs(2000, HOUR)) await queue.add(job);
  }),
  async 'jobs worked a second, 100 at once'(queue) {
    await queue.addMany(jobs(30000, 0));
    return perSecond(30000, () => workOff(queue, 30000));
  },
  async 'median lateness in ms'(queue) {
    const late = [];
    await workOff(queue, 200, ({ due }) => late.push(performance.now() - due), async () => {
      for (let id = 0; id < 200; id++) {
        const delay = 500 + 13 * id;
        await queue.add({ id, delay, data: { due: performance.now() + delay } });
      }
    });
    return median(late);
  },
};

async function main(rounds) {
  let queues = 0;
  for (const [title, work] of Object.entries(works)) {
    const results = { timerd: [], BullMQ: [] };
    for (let round = 0; round < rounds; round++) {
      for (const [system, open] of Object.entries(systems)) {
        const queue = await open(`q${++queues}`);
        results[system].push(await work(queue));
        await queue.close();
      }
    }
    const ratios = results.timerd.map((result, round) => result / results.BullMQ[round]);
    const [own, peer, ratio, least, most] = [median(results.timerd), median(results.BullMQ),
      median(ratios), Math.min(...ratios), Math.max(...ratios)]
      .map((figure) => Number(figure.toPrecision(3)));
    console.log(`Node, ${title}: ${own}, beside BullMQ's ${peer}: ${ratio}x (${least}-${most})`);
  }
}

main(Number(process.argv[2]));
