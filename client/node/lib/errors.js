'use strict';

class TimerdError extends Error {
  /**
   * @param {string} kind
   * @param {string} message
   * @param {string} [param]
   */
  constructor(kind, message, param) {
    super(message);
    this.name = this.constructor.name;
    this.kind = kind;
    this.param = param;
  }
}

class JobFailed extends TimerdError {
  /**
   * @param {string} name
   * @param {string} reason
   * @param {unknown} [result]
   */
  constructor(name, reason, result) {
    super('job_failed', `the job of ${JSON.stringify(name)} did not succeed: ${reason}`);
    this.reason = reason;
    this.result = result;
  }
}

class BulkError extends TimerdError {
  /** @param {any[]} outcomes */
  constructor(outcomes) {
    const errors = outcomes.filter((outcome) => outcome instanceof Error);
    super('bulk', `${errors.length} of ${outcomes.length} sets failed, ` +
      `the first with: ${errors[0].message}`);
    this.outcomes = outcomes;
  }
}

/**
 * @param {unknown} error
 * @param {...string} kinds
 */
function isKind(error, ...kinds) {
  return error instanceof TimerdError && kinds.includes(error.kind);
}

module.exports = { BulkError, JobFailed, TimerdError, isKind };
