'use strict';
// One connection to the daemon: requests out, and replies and notifications in.

const fs = require('fs');
const net = require('net');
const path = require('path');
const { performance } = require('perf_hooks');
const { setTimeout: sleep } = require('timers/promises');

const { TimerdError, isKind } = require('./errors');

/**
 * @typedef {{path: string, namespace?: object, timeout: number}} Target timeout in milliseconds
 * @typedef {(method: string, params: any) => void} Listener
 * @typedef {{resolve: (result: any) => void, reject: (error: unknown) => void, deadline: number}}
 *   Pending
 */

const FIRST_WAIT = 20;
const LONGEST_WAIT = 1000;
const LONGEST_ALARM = 2 ** 31 - 1;

function socketPath() {
  const uid = process.geteuid?.();
  const own = path.join(process.env.XDG_RUNTIME_DIR || `/run/user/${uid}`, 'timerd.sock');
  return process.env.TIMERD_SOCKET ||
    (uid !== 0 && fs.existsSync(own) ? own : '/run/timerd/timerd.sock');
}

/**
 * @param {import('../index').ConnectOptions} options
 * @returns {Target}
 */
function targetOf({ socket, uid, gid, timeout = 30 }) {
  const namespace = uid === undefined && gid === undefined ? undefined : { uid, gid };
  return { path: path.resolve(socket || socketPath()), namespace, timeout: timeout * 1000 };
}

/** @param {string} why */
function outcomeUnknown(why) {
  return new TimerdError('outcome_unknown', `${why}, so the outcome is unknown`);
}

/** @param {{message: string, data?: {kind: string, param?: string}}} error */
function errorOf({ message, data }) {
  return new TimerdError(data?.kind ?? 'internal', message, data?.param);
}

/**
 * JSON turns these into null, which the daemon would take for a param that was not given.
 * @param {object} params
 */
function checkNumbers(params) {
  for (const [key, value] of Object.entries(params)) {
    if ((typeof value === 'number' || value instanceof Date) && !Number.isFinite(Number(value)))
      throw new TimerdError('invalid_params', `${key}: cannot be ${value}`, key);
  }
}

class Link {
  /**
   * @param {net.Socket} socket
   * @param {Listener} [listener]
   */
  constructor(socket, listener) {
    this.socket = socket;
    this.listener = listener;
    this.lastId = 0;
    /** @type {Map<number, Pending>} */
    this.pending = new Map();
    this.unsent = '';
    this.unread = '';
    // One alarm serves all requests. It is also what keeps the process alive for them.
    /** @type {NodeJS.Timeout | undefined} */
    this.alarm = undefined;
    this.alarmAt = Infinity;
    socket.setEncoding('utf8');
    socket.on('data', (/** @type {string} */ text) => this.receive(text));
    socket.on('error', () => {}); // 'close' follows
    /** @type {Promise<void>} */
    this.closed = new Promise((resolve) => socket.on('close', () => {
      this.failAll(() => outcomeUnknown('the connection to timerd was lost before it answered'));
      resolve();
    }));
  }

  /**
   * @param {Target} target
   * @param {Listener} [listener]
   */
  static async open(target, listener) {
    const socket = net.connect(target.path);
    /** @param {Error} error */
    const unreachable = (error) =>
      new TimerdError('unreachable', `cannot reach timerd at ${target.path}: ${error.message}`);
    await new Promise((resolve, reject) => {
      socket.once('connect', resolve).once('error', (error) => reject(unreachable(error)));
    });
    const link = new Link(socket, listener);
    if (target.namespace) {
      await link.request('namespace.use', target.namespace, target.timeout).catch((error) => {
        link.close();
        throw isKind(error, 'outcome_unknown') ? unreachable(error) : error;
      });
    }
    return link;
  }

  /**
   * Tries until `performance.now()` reads `deadline`, as while the daemon restarts.
   * @param {number} deadline
   * @param {Target} target
   * @param {Listener} [listener]
   * @param {AbortSignal} [signal]
   */
  static async openBy(deadline, target, listener, signal) {
    for (let wait = FIRST_WAIT; ; wait = Math.min(2 * wait, LONGEST_WAIT)) {
      try {
        return await Link.open(target, listener);
      } catch (error) {
        const left = deadline - performance.now();
        if (!isKind(error, 'unreachable') || left <= 0) throw error;
        await sleep(Math.min(wait, left), undefined, { signal });
      }
    }
  }

  get isOpen() {
    return this.socket.writable && !this.socket.readableEnded;
  }

  close() {
    this.socket.destroy();
  }

  /**
   * Requests that are made together are written together.
   * @param {string} method
   * @param {object} params
   * @param {number} timeout
   * @returns {Promise<any>}
   */
  request(method, params, timeout) {
    return new Promise((resolve, reject) => {
      if (!this.isOpen) throw new TimerdError('unreachable', 'the connection to timerd was lost');
      const id = ++this.lastId;
      const line = JSON.stringify({ jsonrpc: '2.0', id, method, params });
      if (line.includes(':null')) checkNumbers(params);
      const deadline = performance.now() + timeout;
      if (!this.unsent) process.nextTick(() => this.flush());
      this.unsent += line + '\n';
      this.pending.set(id, { resolve, reject, deadline });
      if (deadline < this.alarmAt) this.setAlarm(deadline);
      else if (this.pending.size === 1) this.alarm?.ref();
    });
  }

  flush() {
    this.socket.write(this.unsent);
    this.unsent = '';
  }

  /** @param {number} time */
  setAlarm(time) {
    clearTimeout(this.alarm);
    this.alarmAt = time;
    const wait = Math.min(time - performance.now(), LONGEST_ALARM);
    // Replies that came while the program was busy are read first.
    if (time < Infinity) this.alarm = setTimeout(() => setImmediate(() => this.giveUp()), wait);
  }

  giveUp() {
    let next = Infinity;
    for (const [id, { reject, deadline }] of this.pending) {
      if (deadline > performance.now()) {
        next = Math.min(next, deadline);
        continue;
      }
      this.pending.delete(id);
      reject(outcomeUnknown('timerd did not answer in time'));
    }
    this.setAlarm(next);
  }

  /** @param {() => Error} error */
  failAll(error) {
    for (const { reject } of this.pending.values()) reject(error());
    this.pending.clear();
    this.setAlarm(Infinity);
  }

  /** @param {string} text */
  receive(text) {
    const lines = text.split('\n');
    lines[0] = this.unread + lines[0];
    this.unread = lines.pop() ?? '';
    for (const line of lines) this.dispatch(JSON.parse(line));
    if (this.pending.size === 0) this.alarm?.unref();
  }

  /** @param {any} message */
  dispatch(message) {
    if (message.method) {
      this.listener?.(message.method, message.params);
    } else if (message.id === null) {
      // The connection itself was refused, so none of its requests was read.
      this.failAll(() => errorOf(message.error));
    } else {
      const pending = this.pending.get(message.id);
      this.pending.delete(message.id);
      if (message.error) pending?.reject(errorOf(message.error));
      else pending?.resolve(message.result);
    }
  }
}

module.exports = { Link, checkNumbers, socketPath, targetOf };
