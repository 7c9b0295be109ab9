// The Markdown table on standard output.
'use strict';

const os = require('node:os');

const { administer } = require('./database');

const units = {
  rate: (value) => `${Math.round(value).toLocaleString('en-US')}/s`,
  seconds: (value) =>
    value < 1 ? `${(1000 * value).toPrecision(3)} ms` : `${value.toPrecision(3)} s`,
  queries: (value) => `${value.toFixed(1)}/s`,
  multiple: (value) => value.toFixed(2),
  count: String,
};

function median(values) {
  const sorted = [...values].sort((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

function withSpread(values, unit) {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  return unit(median(values)) + (least < most ? ` (${unit(least)} to ${unit(most)})` : '');
}

async function printHeading(rounds) {
  const [{ server_version: postgres }] = await administer('SHOW server_version');
  const peer = require('graphile-worker/package.json').version;
  console.log(`${os.cpus().length} cores of ${os.cpus()[0].model}, Linux ${os.release()}.`);
  console.log(`PostgreSQL ${postgres}, graphile-worker ${peer} on Node ${process.versions.node}.`);
  console.log(`Medians of ${rounds} round(s), with the least and the most.\n`);
  console.log('| Work | Figure | timerd-fleet | graphile-worker | Ratio |');
  console.log('|---|---|--:|--:|--:|');
}

// `theirs` may be absent.
function printRow({ work, figure, unit, ours, theirs }) {
  const hasRatio = theirs && median(theirs) > 0;
  const cells = [
    `\`${work}\``,
    figure,
    withSpread(ours, unit),
    theirs ? withSpread(theirs, unit) : '',
    hasRatio ? `${Number((median(ours) / median(theirs)).toPrecision(3))}×` : '',
  ];
  console.log(`| ${cells.join(' | ')} |`);
}

module.exports = { median, printHeading, printRow, units };
