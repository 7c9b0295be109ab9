'use strict';
// The daemon counts the jobs that it has assigned over the present connection. A handler can
// outlast its attempt, or the connection. The worker then asks for so many fewer, so that it never
// holds more than its concurrency.

const { performance } = require('perf_hooks');
const { setTimeout: sleep } = require('timers/promises');

const { Attempt } = require('./attempt');
const { isKind } = require('./errors');
const { Link, targetOf } = require('./link');

/**
 * @typedef {import('../index').Job} Job
 * @typedef {{method: string, result?: unknown, after?: unknown}} Answer
 */

const MOST_PREFETCH = 1000;
const LONGEST_ERROR = 1000;
const RETRY_WAIT = 100;
const STOP_SIGNALS = ['SIGTERM', 'SIGINT'];

class GiveUp extends Error {
  /** @param {unknown} [result] */
  constructor(result) {
    super(typeof result === 'string' ? result : 'given up');
    this.result = result;
  }
}

class Later extends Error {
  /** @param {import('../index').Duration} after */
  constructor(after) {
    super(`put off for ${after}`);
    this.after = after;
  }
}

class Skip extends Error {}

/**
 * @param {unknown} error
 * @param {Job} [job]
 */
function print(error, job) {
  if (job) console.error('timerd: the job of %j failed:', job.name, error);
  else console.error('timerd: %s', error instanceof Error ? error.message : error);
}

class Worker {
  /**
   * @param {string} queue
   * @param {(job: Job) => unknown} handler
   * @param {import('../index').WorkerOptions} [options]
   */
  constructor(queue, handler, options = {}) {
    const { concurrency = 1, confirm = false, labels, handleSignals = true } = options;
    if (!Number.isInteger(concurrency) || concurrency < 1 || concurrency > MOST_PREFETCH)
      throw new RangeError(`concurrency must be from 1 to ${MOST_PREFETCH}`);
    this.order = { queue, confirm, labels };
    this.handler = handler;
    this.concurrency = concurrency;
    this.onError = options.onError ?? print;
    this.target = targetOf(options);
    /** @type {Map<string, Attempt>} */
    this.held = new Map();
    /** @type {Attempt[]} Assigned in the moment before the daemon heard that there is no room. */
    this.waiting = [];
    this.running = 0;
    this.unanswered = 0;
    this.onIdle = () => {};
    /** @type {Link | undefined} */
    this.link = undefined;
    /** @type {Promise<void> | undefined} */
    this.closing = undefined;
    this.ended = new AbortController();
    this.listener = () => this.close();
    for (const signal of handleSignals ? STOP_SIGNALS : []) process.on(signal, this.listener);
    /** @type {Promise<void>} */
    this.ready = new Promise((resolve, reject) => {
      this.stayLinked(resolve).then(resolve, (error) => {
        this.onError(error);
        this.close();
        reject(error);
      });
    });
  }

  /** @param {() => void} onLinked */
  async stayLinked(onLinked) {
    const { signal } = this.ended;
    /** @type {import('./link').Listener} */
    const listener = (method, params) => this.hear(method, params);
    while (!signal.aborted) {
      try {
        const link = await Link.open(this.target, listener).catch((error) => {
          this.onError(error);
          return Link.openBy(Infinity, this.target, listener, signal);
        });
        this.link = link;
        if (signal.aborted) break;
        await this.take(link);
        onLinked();
        for (const attempt of this.held.values()) if (!attempt.isCounted) attempt.touchSoon();
        await link.closed;
      } catch (error) {
        if (isKind(error, 'denied', 'invalid_params')) throw error;
        this.link?.close();
        if (!signal.aborted) await sleep(RETRY_WAIT);
      }
      for (const attempt of this.held.values()) attempt.isCounted = false;
    }
    this.link?.close();
  }

  /** @param {Link} link */
  take(link) {
    let room = this.closing ? 0 : this.concurrency;
    for (const attempt of this.held.values()) room -= Number(!attempt.isCounted);
    return link.request('job.take', { ...this.order, prefetch: Math.max(0, room) },
      this.target.timeout);
  }

  async orderAgain() {
    const { link } = this;
    if (link?.isOpen) await this.take(link).catch(() => link.close());
  }

  /**
   * @param {string} method
   * @param {object} params
   */
  request(method, params) {
    return /** @type {Link} */ (this.link).request(method, params, this.target.timeout);
  }

  /** @type {import('./link').Listener} */
  hear(method, params) {
    if (method === 'job.revoked') {
      this.held.get(params.job)?.revoke(params.reason);
    } else if (method === 'job.assigned') {
      const attempt = new Attempt(params, this);
      this.held.set(params.job, attempt);
      this.unanswered++;
      if (this.running < this.concurrency || this.closing) this.work(attempt);
      else this.waiting.push(attempt);
    }
  }

  /**
   * @param {Job} job
   * @returns {Promise<Answer>}
   */
  async handle(job) {
    try {
      return { method: 'job.ack', result: await this.handler(job) };
    } catch (error) {
      if (error instanceof Later) return { method: 'job.release', after: error.after };
      if (error instanceof Skip) return { method: 'job.skip' };
      if (error instanceof GiveUp) return { method: 'job.fail', result: error.result };
      this.onError(error, job);
      const { name, message } = error instanceof Error ? error : new Error(String(error));
      const result = { error: name, message: message.slice(0, LONGEST_ERROR) };
      return { method: 'job.retry', result };
    }
  }

  /** @param {Attempt} attempt */
  async work(attempt) {
    this.running++;
    const mayBegin = !this.closing && !attempt.revoked &&
      (!this.order.confirm || await attempt.touch());
    const answer = mayBegin ? await this.handle(attempt.job) : { method: 'job.release' };
    this.running--;
    this.held.delete(attempt.job.job);
    attempt.end();
    const next = this.waiting.shift();
    if (next) this.work(next);
    if (!attempt.isOver) await this.answer(attempt.job, answer);
    if (!attempt.isCounted) await this.orderAgain();
    if (--this.unanswered === 0) this.onIdle();
  }

  /**
   * An answer is safe to repeat, so it is, for as long as the attempt could still stand.
   * @param {Job} job
   * @param {Answer} answer
   */
  async answer(job, { method, result, after }) {
    const deadline = performance.now() + Math.max(job.lease * 1000, this.target.timeout);
    for (;;) {
      try {
        await this.request(method, { job: job.job, result, after });
        return;
      } catch (error) {
        if (isKind(error, 'not_saved')) return;
        const isPassing = isKind(error, 'unreachable', 'outcome_unknown', 'store_unavailable');
        if (isPassing && performance.now() < deadline) {
          await sleep(RETRY_WAIT);
          continue;
        }
        this.onError(error, job);
        if (isPassing || (result === undefined && after === undefined)) return;
        // What the handler gave cannot be sent, but its answer must still count.
        if (method === 'job.release') method = 'job.retry';
        result = after = undefined;
      }
    }
  }

  close() {
    this.closing = this.closing ?? Promise.resolve().then(async () => {
      for (const signal of STOP_SIGNALS) process.off(signal, this.listener);
      await this.orderAgain();
      for (const attempt of this.waiting.splice(0)) this.work(attempt);
      if (this.unanswered > 0) await new Promise((resolve) => (this.onIdle = () => resolve(null)));
      this.ended.abort();
      this.link?.close();
      await this.link?.closed;
    });
    return this.closing;
  }
}

module.exports = { GiveUp, Later, Skip, Worker };
