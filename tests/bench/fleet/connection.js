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
    this.sent = 0;
    this.answered = 0;
    this.groups = []; // the calls of callEach() that lack replies, oldest first
    let unfinished = '';
    socket.on('data', (piece) => {
      const lines = (unfinished + piece).split('\n');
      unfinished = lines.pop();
      for (const line of lines) this.hear(JSON.parse(line));
    });
    socket.on('error', () => {}); // 'close' follows
    socket.on('close', () => {
      for (const { reject } of this.groups) reject(new Error('the host hung up'));
    });
  }

  // Replies come in the order of the requests.
  hear({ id, method, params, result, error }) {
    if (method) return this.onNotification(method, params);
    if (id !== ++this.answered) return this.close();
    const [group] = this.groups;
    if (error) group.reject(new Error(error.message));
    if (id === group.lastId) this.groups.shift().resolve(result);
  }

  // Makes a request for each JSON text, and gives the last result if none fails. A promise for
  // each would cost this client more than the request costs the fleet.
  callEach(method, paramsTexts) {
    if (this.socket.destroyed) return Promise.reject(new Error('the host hung up'));
    let lines = '';
    for (const params of paramsTexts) {
      lines += `{"jsonrpc":"2.0","id":${++this.sent},"method":"${method}","params":${params}}\n`;
    }
    this.socket.write(lines);
    return new Promise((resolve, reject) => {
      this.groups.push({ lastId: this.sent, resolve, reject });
    });
  }

  call(method, params = {}) {
    return this.callEach(method, [JSON.stringify(params)]);
  }

  close() {
    this.socket.destroy();
  }
}

module.exports = { Connection };
