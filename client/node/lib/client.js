'use strict';

const { performance } = require('perf_hooks');
const { setTimeout: sleep } = require('timers/promises');

const { BulkError, TimerdError, isKind } = require('./errors');
const { Link, targetOf } = require('./link');
const methods = require('./methods.json');
const { awaitResult } = require('./result');
const { Subscription } = require('./subscription');

/** @typedef {import('../index').ClientBase} ClientBase */

// Only these are sent again after a lost connection, because they change nothing.
const READS = /\.(get|list|runs|preview|info|stats|export|discover)$/;

// Two lots are under way at once, so that the daemon works on one while the other is encoded.
const SETS_IN_A_LOT = 1000;

/**
 * @template T
 * @param {Promise<T>} work
 * @param {AbortSignal} signal
 * @returns {Promise<T>}
 */
function until(work, signal) {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason);
    signal.addEventListener('abort', abort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** @implements {ClientBase} */
class Client {
  /**
   * @param {import('./link').Target} target
   * @param {Link} link
   */
  constructor(target, link) {
    this.target = target;
    this.link = link;
    /** @type {Promise<Link> | undefined} */
    this.opening = undefined;
    link.socket.unref();
  }

  /** @param {number} deadline */
  reopen(deadline) {
    this.opening = this.opening ?? Link.openBy(deadline, this.target)
      .then((link) => {
        link.socket.unref();
        return (this.link = link);
      })
      .finally(() => (this.opening = undefined));
    return this.opening;
  }

  /**
   * @param {string} method
   * @param {object} params
   */
  async request(method, params) {
    const deadline = performance.now() + this.target.timeout;
    for (;;) {
      const link = this.link.isOpen ? this.link : await this.reopen(deadline);
      try {
        return await link.request(method, params, deadline - performance.now());
      } catch (error) {
        if (!isKind(error, 'outcome_unknown') || !READS.test(method)) throw error;
        if (link.isOpen || performance.now() >= deadline)
          throw new TimerdError('unreachable', 'timerd did not answer in time');
        await sleep(20);
      }
    }
  }

  /** @type {ClientBase['call']} */
  call(method, params = {}, { signal } = {}) {
    if (signal?.aborted) return Promise.reject(signal.reason);
    return signal ? until(this.request(method, params), signal) : this.request(method, params);
  }

  /** @type {ClientBase['setMany']} */
  async setMany(timers) {
    const all = [...timers];
    const outcomes = new Array(all.length);
    let next = 0;
    let hasFailed = false;
    /** @param {number} from */
    const setLot = async (from) => {
      const link = this.link.isOpen ? this.link
        : await this.reopen(performance.now() + this.target.timeout);
      await Promise.all(all.slice(from, from + SETS_IN_A_LOT).map((timer, i) =>
        link.request('timer.set', timer, this.target.timeout).then(
          (result) => (outcomes[from + i] = result),
          (error) => (hasFailed = true, outcomes[from + i] = error))));
    };
    const setLots = async () => {
      while (next < all.length) {
        const from = next;
        next += SETS_IN_A_LOT;
        await setLot(from).catch((error) => {
          outcomes.fill(error, from, from + SETS_IN_A_LOT).fill(error, next);
          next = all.length;
          hasFailed = true;
        });
      }
    };
    await Promise.all([setLots(), setLots()]);
    if (hasFailed) throw new BulkError(outcomes);
    return outcomes;
  }

  /** @param {import('../index').TimerListOptions} [filters] */
  async *each(filters = {}) {
    let cursor = filters.cursor;
    do {
      const page = await this.request('timer.list', { ...filters, cursor });
      yield* page.timers;
      cursor = page.cursor;
    } while (cursor);
  }

  /** @type {ClientBase['subscribe']} */
  async subscribe(match = '*', options = {}) {
    const subscription = new Subscription(this.target, match, options);
    await subscription.open(performance.now() + this.target.timeout);
    return subscription;
  }

  /** @type {ClientBase['result']} */
  result(name, options) {
    return awaitResult(this, name, options, async () => undefined);
  }

  /** @type {ClientBase['run']} */
  run(name, { timeout, signal, ...options }) {
    return awaitResult(this, name, { timeout, signal }, async () => {
      const { id, outcome } = await this.call('timer.set', { name, ...options }, { signal });
      return outcome === 'created' || outcome === 'replaced' ? id : undefined;
    });
  }

  async close() {
    this.link.socket.ref();
    this.link.close();
    await this.link.closed;
  }
}

// Each takes the params that its row names, in order, and then an object of the others.
for (const [name, [method, ...positional]] of Object.entries(methods)) {
  Object.defineProperty(Client.prototype, name, {
    /**
     * @this {Client}
     * @param {...any} values
     */
    value(...values) {
      const params = Object.assign({}, values[positional.length]);
      positional.forEach((key, i) => (params[key] = values[i]));
      return this.request(method, params);
    },
    writable: true,
    configurable: true,
  });
}

/** @type {typeof import('../index').connect} */
async function connect(options = {}) {
  const target = targetOf(typeof options === 'string' ? { socket: options } : options);
  const client = new Client(target, await Link.open(target));
  return /** @type {Client & import('../index').Methods} */ (client);
}

module.exports = { connect };
