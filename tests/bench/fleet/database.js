// The PostgreSQL that both systems use, and a tap on the way to it.
'use strict';

const { once } = require('node:events');
const net = require('node:net');
const { Client } = require('pg');

const URI = process.env.TIMERD_DATABASE;

// A connection such as an application has.
async function connect() {
  const client = new Client(URI);
  await client.connect();
  return client;
}

async function administer(statement) {
  const client = new Client(process.env.TIMERD_DATABASE_ADMIN);
  await client.connect();
  try {
    return (await client.query(statement)).rows;
  } finally {
    await client.end();
  }
}

// Leaves the next trial none of this one's work to do.
async function dropSchema(name) {
  await administer(`DROP SCHEMA ${name} CASCADE`);
  await administer('CHECKPOINT');
}

// Passes bytes to and from the database, counts the queries among them, and can be cut.
class Tap {
  static async open() {
    const tap = new Tap();
    await once(tap.server.listen(0, '127.0.0.1'), 'listening');
    const uri = new URL(URI);
    uri.port = tap.server.address().port;
    uri.search = 'sslmode=disable&gssencmode=disable';
    tap.uri = uri.href;
    return tap;
  }

  constructor() {
    this.queries = 0;
    this.isCut = false; // nothing passes then, not even the end of a connection
    this.sockets = [];
    this.server = net.createServer((client) => {
      const { hostname, port } = new URL(URI);
      const database = net.createConnection(port, hostname);
      this.pass(client, database);
      this.pass(database, client);
      this.count(client);
    });
  }

  pass(from, to) {
    this.sockets.push(from.setNoDelay());
    from.on('data', (bytes) => this.isCut || to.write(bytes));
    from.on('error', () => {}); // 'close' follows
    from.on('close', () => this.isCut || to.end());
  }

  // A message is a letter and a length, but the first has no letter. Q and E each run a query.
  count(client) {
    let unread = Buffer.from('-');
    client.on('data', (bytes) => {
      unread = Buffer.concat([unread, bytes]);
      while (unread.length >= 5 && unread.length > unread.readUInt32BE(1)) {
        if ('QE'.includes(String.fromCharCode(unread[0]))) this.queries++;
        unread = unread.subarray(1 + unread.readUInt32BE(1));
      }
    });
  }

  close() {
    this.server.close();
    for (const socket of this.sockets) socket.destroy();
  }
}

module.exports = { URI, Tap, administer, connect, dropSchema };
