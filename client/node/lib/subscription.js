'use strict';
// Notifications, over a connection of their own that resumes where it was lost.

const { performance } = require('perf_hooks');
const { setTimeout: sleep } = require('timers/promises');

const { TimerdError, isKind } = require('./errors');
const { Link } = require('./link');

/** @typedef {import('../index').Event} Event */

// Beyond this the socket is left unread, and the daemon says what it had to drop.
const MOST_UNREAD = 1000;
const RETRY_WAIT = 100;

class Subscription {
  /**
   * @param {import('./link').Target} target
   * @param {string | string[]} match
   * @param {import('../index').SubscribeOptions} options
   */
  constructor(target, match, { signal, ...params }) {
    this.target = target;
    this.params = { match, ...params };
    this.serial = params.resume;
    /** @type {Event[]} */
    this.events = [];
    /** @type {Link | undefined} */
    this.link = undefined;
    /** @type {Promise<void> | undefined} */
    this.change = undefined;
    this.wake = () => {};
    this.closing = new AbortController();
    if (signal?.aborted) this.close();
    const close = () => this.close();
    signal?.addEventListener('abort', close);
    this.closing.signal.addEventListener('abort',
      () => signal?.removeEventListener('abort', close));
  }

  /** @param {number} deadline */
  async tryToOpen(deadline) {
    const link = await Link.openBy(deadline, this.target, (method, params) => {
      if (method === 'timer.fired') this.serial = params.serial;
      if (this.events.push({ method, ...params }) >= MOST_UNREAD) this.link?.socket.pause();
      this.wake();
    }, this.closing.signal);
    const params = this.serial === undefined ? this.params
      : { ...this.params, since: undefined, resume: this.serial };
    const unread = this.events.length;
    const reply = await link.request('subscribe', params, this.target.timeout).catch((error) => {
      link.close();
      throw error;
    });
    // Only firings are remembered.
    if (reply.complete === false || (this.link && (params.changes || params.runs)))
      this.events.splice(unread, 0, { method: 'events.dropped', count: null });
    if (this.serial === undefined && params.since === undefined) this.serial = reply.serial;
    this.link = link;
    link.closed.then(() => this.wake());
    if (this.closing.signal.aborted) link.close();
  }

  /** @param {number} deadline */
  async open(deadline) {
    while (!this.closing.signal.aborted) {
      try {
        return await this.tryToOpen(deadline);
      } catch (error) {
        if (this.closing.signal.aborted) return;
        if (!isKind(error, 'unreachable', 'outcome_unknown', 'store_unavailable')) throw error;
        if (performance.now() >= deadline)
          throw new TimerdError('unreachable', `cannot subscribe: ${error}`);
        await sleep(RETRY_WAIT);
      }
    }
  }

  async awaitChange() {
    if (this.link?.isOpen) {
      this.link.socket.resume();
      await new Promise((resolve) => (this.wake = () => resolve(undefined)));
      return;
    }
    await this.open(Infinity);
  }

  /** @returns {Promise<IteratorResult<Event, undefined>>} */
  async next() {
    while (!this.closing.signal.aborted) {
      const value = this.events.shift();
      if (value) return { value, done: false };
      this.change = this.change ?? this.awaitChange().finally(() => (this.change = undefined));
      await this.change;
    }
    return { value: undefined, done: true };
  }

  return() {
    this.close();
    return this.next();
  }

  close() {
    this.closing.abort();
    this.link?.close();
    this.wake();
  }

  [Symbol.asyncIterator]() {
    return this;
  }
}

module.exports = { Subscription };
