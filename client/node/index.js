'use strict';

const { connect } = require('./lib/client');
const { BulkError, JobFailed, TimerdError } = require('./lib/errors');
const { socketPath } = require('./lib/link');
const { sqlRequest } = require('./lib/sql');
const { GiveUp, Later, Skip, Worker } = require('./lib/worker');

module.exports = {
  BulkError, GiveUp, JobFailed, Later, Skip, TimerdError, Worker, connect, socketPath, sqlRequest,
};
