// A pipelining client of timerd's protocol.
'use strict';

const { once } = require('node:events');
const net = require('node:net');

class Connection {
  static async open(path) {
    const socket = net.createConnection({ path }).setEncoding('utf8');
    await once(socket, 'connect');
    return new Connection(socket);
  }

  constructor(socket) {
    this.socket = socket;
    this.onNotification = () => {};
    this.unanswered = new Map();
    this.lastId = 0;
    this.unsent = '';
    let unfinished = '';
    socket.on('data', (piece) => {
      const lines = (unfinished + piece).split('\n');
      unfinished = lines.pop();
      for (const line of lines) this.hear(JSON.parse(line));
    });
    socket.on('error', () => {}); // 'close' follows
    socket.on('close', () => {
      for (const { reject } of this.unanswered.values()) reject(new Error('the host hung up'));
    });
  }

  hear({ id, method, params, result, error }) {
    const request = this.unanswered.get(id);
    this.unanswered.delete(id);
    if (method) this.onNotification(method, params);
    else if (!request) this.close();
    else if (error) request.reject(new Error(error.message));
    else request.resolve(result);
  }

  // The requests of one turn of the event loop share a write.
  call(method, params = {}) {
    if (this.socket.destroyed) return Promise.reject(new Error('the host hung up'));
    if (!this.unsent) {
      process.nextTick(() => {
        this.socket.write(this.unsent);
        this.unsent = '';
      });
    }
    const id = ++this.lastId;
    this.unsent += `${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`;
    return new Promise((resolve, reject) => this.unanswered.set(id, { resolve, reject }));
  }

  close() {
    this.socket.destroy();
  }
}

module.exports = { Connection };
