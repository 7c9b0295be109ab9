// graphile-worker, behind the same calls as a Fleet.
'use strict';

const { Logger, makeWorkerUtils, run } = require('graphile-worker');

const { URI, Tap, dropSchema } = require('./database');

const JOBS = 'graphile_worker._private_jobs';
const logger = new Logger(() => (level, message) => level === 'error' && console.error(message));

// The settings of its own performance page, and a poll every 10 ms in place of every 2 s.
function tuning(heldJobs) {
  return {
    concurrentJobs: 24,
    maxPoolSize: 25,
    localQueue: { size: heldJobs },
    completeJobBatchDelay: 0,
    failJobBatchDelay: 0,
    pollInterval: 10,
  };
}

// Its jobs get no key, which spares it the work that a timer's name would need.
function specOf({ number, dueMs }) {
  return { identifier: 'bench', payload: { number }, runAt: new Date(dueMs) };
}

class Graphile {
  constructor({ isTapped = false, isTuned = true } = {}) {
    this.isTapped = isTapped;
    this.isTuned = isTuned;
  }

  async start() {
    this.taps = this.isTapped ? [await Tap.open()] : [];
    this.utils = await makeWorkerUtils({ connectionString: URI, logger });
    await this.utils.migrate();
  }

  async stop() {
    if (this.runner) await this.runner.stop();
    await this.utils.release();
    for (const tap of this.taps) tap.close();
    await dropSchema('graphile_worker');
  }

  set(job) {
    const { identifier, payload, runAt } = specOf(job);
    return this.utils.addJob(identifier, payload, { runAt });
  }

  setMany(jobs) {
    return this.utils.addJobs(jobs.map(specOf));
  }

  queryToSet(job) {
    const { identifier, payload, runAt } = specOf(job);
    const text = 'SELECT graphile_worker.add_job($1, $2, run_at => $3)';
    return { text, values: [identifier, payload, runAt] };
  }

  async query(statement) {
    return (await this.utils.withPgClient((client) => client.query(statement))).rows;
  }

  // A table that has been in use has statistics too, and its queries are far slower without them.
  async count() {
    await this.query(`ANALYZE ${JOBS}`);
    return (await this.query(`SELECT count(*)::int FROM ${JOBS}`))[0].count;
  }

  async work(heldJobs, handle) {
    this.runner = await run({
      connectionString: this.isTapped ? this.taps[0].uri : URI,
      logger,
      noHandleSignals: true,
      parsedCronItems: [],
      taskList: { bench: ({ number }) => handle(number) },
      preset: { worker: this.isTuned ? tuning(heldJobs) : {} },
    });
  }

  async awaitAcknowledgements() {
    let left;
    do left = await this.query(`SELECT 1 FROM ${JOBS} LIMIT 1`);
    while (left.length > 0);
  }
}

module.exports = { Graphile };
