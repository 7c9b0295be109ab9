// The Markdown table on standard output.
'use strict';

const os = require('node:os');

const { administer } = require('./database');

const units = {
  rate: (value) => `${Math.round(value).toLocaleString('en-US')}/s`,
  seconds: (value) =>
    value < 1 ? `${(1000 * value).toPrecision(3)} ms` : `${value.toPrecision(3)} s`,
  queries: (value) => `${value.toFixed(1)}/s`,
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

// A goal judges the rounds of the fleet and of the peer.
const goals = {
  ratioAtLeast: (ratio) => ({
    text: `≥ ${ratio}×`,
    isMet: (ours, theirs) => median(ours) >= ratio * median(theirs),
  }),
  aThird: { text: '≤ ⅓', isMet: (ours, theirs) => median(ours) <= median(theirs) / 3 },
  atMost: (limit, unit) => ({ text: `≤ ${unit(limit)}`, isMet: (ours) => median(ours) <= limit }),
  never: { text: '0', isMet: (ours) => ours.every((value) => value === 0) },
};

async function printHeading(rounds) {
  const [{ server_version: postgres }] = await administer('SHOW server_version');
  const peer = require('graphile-worker/package.json').version;
  console.log(`${os.cpus().length} cores of ${os.cpus()[0].model}, Linux ${os.release()}.`);
  console.log(`PostgreSQL ${postgres}, graphile-worker ${peer} on Node ${process.versions.node}.`);
  console.log(`Medians of ${rounds} round(s), with the least and the most.\n`);
  console.log('| Work | Figure | timerd-fleet | graphile-worker | Ratio | Goal | Result |');
  console.log('|---|---|--:|--:|--:|---|---|');
}

// `theirs` and `goal` may be absent.
function printRow({ work, figure, unit, ours, theirs, goal }) {
  const hasRatio = theirs && median(theirs) > 0;
  const cells = [
    `\`${work}\``,
    figure,
    withSpread(ours, unit),
    theirs ? withSpread(theirs, unit) : '',
    hasRatio ? `${Number((median(ours) / median(theirs)).toPrecision(3))}×` : '',
    goal ? goal.text : '',
    goal ? (goal.isMet(ours, theirs) ? 'met' : '**missed**') : '',
  ];
  console.log(`| ${cells.join(' | ')} |`);
}

module.exports = { goals, printHeading, printRow, units };
