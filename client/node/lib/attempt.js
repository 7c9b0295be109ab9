'use strict';
// One attempt that a worker holds: its lease, its progress and its revocation.

const { performance } = require('perf_hooks');

const { TimerdError } = require('./errors');

/**
 * @typedef {object} Holder
 * @property {(method: string, params: object) => Promise<any>} request
 * @property {() => unknown} orderAgain
 */

const TOUCHES_PER_LEASE = 3;
const LONGEST_TOUCH_GAP = 20000;
const attemptOf = Symbol('attempt');

/** What a handler sees. Its members are copied in. */
class Job {
  /** @param {Attempt} attempt */
  constructor(attempt) {
    Object.defineProperty(this, attemptOf, { value: attempt });
  }

  get signal() {
    return attemptIn(this).signal();
  }

  get progress() {
    return (/** @type {unknown} */ value) => attemptIn(this).noteProgress(value);
  }
}

/**
 * @param {any} job
 * @returns {Attempt}
 */
function attemptIn(job) {
  return job[attemptOf];
}

class Attempt {
  /**
   * @param {import('../index').JobAssigned} members
   * @param {Holder} holder
   */
  constructor(members, holder) {
    /** @type {import('../index').Job} */
    this.job = Object.assign(new Job(this), members);
    this.holder = holder;
    this.renewed = performance.now(); // when the latest touch that counted was sent
    this.isCounted = true; // by the daemon, toward the prefetch
    this.isOver = false; // the daemon has ended it
    this.hasEnded = false; // its handler has
    this.isTouching = false;
    /** @type {unknown} The latest that is unsent. */
    this.progress = undefined;
    /** @type {TimerdError | undefined} */
    this.revoked = undefined;
    /** @type {AbortController | undefined} Made only if the handler asks, as it is costly. */
    this.controller = undefined;
    this.alarm = this.watchLease();
  }

  /** @returns {AbortSignal} */
  signal() {
    this.controller = this.controller ?? new AbortController();
    if (this.revoked) this.controller.abort(this.revoked);
    return this.controller.signal;
  }

  /** @param {string} reason */
  tell(reason) {
    this.revoked = this.revoked ?? new TimerdError(reason, `the job was revoked: ${reason}`);
    this.controller?.abort(this.revoked);
  }

  /** @param {string} reason */
  revoke(reason) {
    this.tell(reason);
    if (reason !== 'lease_expired') return;
    this.isOver = true;
    if (!this.isCounted) return;
    this.isCounted = false;
    this.holder.orderAgain();
  }

  /** @returns {NodeJS.Timeout} */
  watchLease() {
    const lease = this.job.lease * 1000;
    const gap = Math.ceil(Math.min(lease / TOUCHES_PER_LEASE, LONGEST_TOUCH_GAP));
    const left = this.renewed + lease - performance.now();
    return setTimeout(() => {
      // Cut off from the daemon, it must still stop before another worker begins.
      if (performance.now() >= this.renewed + lease) this.tell('lease_expired');
      this.touchSoon();
      this.alarm = this.watchLease();
    }, left > 0 ? Math.min(gap, left) : gap);
  }

  /** @param {unknown} value */
  noteProgress(value) {
    this.progress = JSON.parse(JSON.stringify(value) ?? 'null');
    this.touchSoon();
  }

  async touchSoon() {
    if (this.isTouching || this.isOver || this.hasEnded) return;
    this.isTouching = true;
    while (await this.touch() && this.progress !== undefined) continue;
    this.isTouching = false;
  }

  /** True if the attempt is known to stand. */
  async touch() {
    const params = { job: this.job.job, progress: this.progress };
    const sent = performance.now();
    this.progress = undefined;
    const reply = await this.holder.request('job.touch', params).catch(() => undefined);
    if (reply?.count) this.renewed = sent;
    else if (reply && !this.hasEnded) this.revoke('lease_expired');
    return Boolean(reply?.count);
  }

  end() {
    this.hasEnded = true;
    clearTimeout(this.alarm);
  }
}

module.exports = { Attempt };
