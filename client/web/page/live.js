// The output of runs in progress. The daemon holds only a job's latest piece, so the server listens
// for the others while a page asks. Pieces may overlap, and say at which byte they start.

import { call } from './api.js';
import { card, h } from './dom.js';
import { moment, printed } from './format.js';
import { gapNote } from './runs.js';
import { jobInWords, jobsOf } from './status.js';

/** @import { Timer } from './api.js' */
/** @typedef {{text: string, seen: number}} Transcript */

const MOST_CHARACTERS = 200000;

let followed = { id: 0, after: 0, transcripts: /** @type {Map<string, Transcript>} */ (new Map()) };

/** @param {{seq: number, attempt: number}} job */
function keyOf({ seq, attempt }) {
  return `${seq} ${attempt}`;
}

/** @param {{seq: number, attempt: number, progress?: any}} job */
function addPiece(job) {
  const { output, offset = 0 } = job.progress ?? {};
  if (typeof output !== 'string' || !Number.isSafeInteger(offset)) return;
  const { text, seen } = followed.transcripts.get(keyOf(job)) ?? { text: '', seen: 0 };
  const bytes = new TextEncoder().encode(output);
  const fresh = new TextDecoder().decode(bytes.subarray(Math.max(seen - offset, 0)));
  const gap = offset > seen ? gapNote(offset - seen) : '';
  followed.transcripts.set(keyOf(job), {
    text: `${text}${text ? gap : gap.trimStart()}${fresh}`.slice(-MOST_CHARACTERS),
    seen: Math.max(seen, offset + bytes.length),
  });
}

/** The timer's open jobs. @param {Timer} timer */
export async function liveJobs(timer) {
  if (!timer.queue) return undefined;
  if (followed.id !== timer.id) followed = { id: timer.id, after: 0, transcripts: new Map() };
  const { events, next } = await call('web.progress', { name: timer.name, after: followed.after });
  if (followed.id !== timer.id) return undefined;
  followed.after = next;
  const jobs = jobsOf(timer);
  [...events.filter(({ id }) => id === timer.id), ...jobs].forEach(addPiece);
  // The pieces may be of a job that began after the timer was read, so the newest stay.
  for (const key of [...followed.transcripts.keys()].slice(0, -(timer.overlap ?? 1) - 1)) {
    if (!jobs.some((job) => keyOf(job) === key)) followed.transcripts.delete(key);
  }
  return jobs.length > 0 && card('Now', jobs.map((job) => {
    const ownProgress = job.progress !== undefined && !job.progress?.pid;
    const text = followed.transcripts.get(keyOf(job))?.text ??
      (ownProgress ? JSON.stringify(job.progress) : '');
    return h('div', { 'data-key': keyOf(job) },
      h('p', {}, `${jobInWords(timer, job)}. `,
        h('span.soft', {}, `#${job.seq}, since ${moment(job.since)}`)),
      job.state === 'assigned' &&
        h('pre.live', { tabindex: 0, role: 'log' }, printed(text) || 'No output yet.'));
  }));
}
