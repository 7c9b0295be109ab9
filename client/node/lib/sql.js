'use strict';

const { checkNumbers } = require('./link');

/** @type {typeof import('../index').sqlRequest} */
async function sqlRequest(connection, fleet, method, params) {
  if (!/^[\w-]{1,48}$/.test(fleet))
    throw new RangeError(`${JSON.stringify(fleet)} cannot be the name of a fleet`);
  checkNumbers(params);
  const { rows } = await connection.query(`SELECT "timerd_${fleet}".request($1, $2::jsonb) AS id`,
    [method, JSON.stringify(params)]);
  return Number(rows[0].id);
}

module.exports = { sqlRequest };
