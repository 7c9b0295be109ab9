'use strict';

const { startDaemon } = require('./lib/daemon');

module.exports = { startDaemon };
