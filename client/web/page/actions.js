// Buttons that change something. Each names the timer's id, so that it cannot hit a replacement.

import { call, session } from './api.js';
import { distrustCache } from './cache.js';
import { byId, h } from './dom.js';
import { visible } from './format.js';
import { requestRedraw } from './route.js';

/**
 * @import { Results, Timer } from './api.js'
 * @typedef {object} Action
 * @property {string} label
 * @property {keyof Results} method
 * @property {object} params
 * @property {string} done what to say afterwards
 * @property {{title: string, detail: string}} [question] to ask first
 */

const TOAST_MS = 6000;
let toastTimer = 0;
let isActing = false;

/** @param {string} text */
function toast(text) {
  byId('toast').replaceChildren(h('p', {}, visible(text)));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => byId('toast').replaceChildren(), TOAST_MS);
}

/** @param {string} label @param {{title: string, detail: string}} question */
function ask(label, { title, detail }) {
  const dialog = /** @type {HTMLDialogElement} */ (byId('question'));
  dialog.returnValue = '';
  dialog.replaceChildren(
    h('h2', { id: 'question-title' }, visible(title)), h('p', {}, detail),
    h('div.buttons', {},
      h('button', { autofocus: true, onclick: () => dialog.close() }, 'Go back'),
      h('button.danger', { onclick: () => dialog.close('yes') }, label)));
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === 'yes');
  });
}

/** @param {Action} action */
async function perform({ label, method, params, done, question }) {
  if (isActing || (question && !await ask(label, question))) return;
  isActing = true;
  try {
    const result = await call(method, params);
    toast('count' in result && result.count === 0 ? 'There was nothing left to change.' : done);
  } catch (error) {
    toast(`${label} failed: ${/** @type {Error} */ (error).message}`);
  }
  isActing = false;
  distrustCache();
  requestRedraw();
}

/** @param {(Action | false | undefined)[]} actions */
export function buttons(...actions) {
  return !session.readOnly && h('div.buttons', {}, actions.map((action) => action &&
    h(action.question ? 'button.danger' : 'button', {
      // Pause and Resume are one button, which keeps the focus.
      'data-key': action.method.replace('resume', 'pause'),
      onclick: () => perform(action),
    }, action.label)));
}

/** @param {Timer} timer @returns {Action | false} */
export function retryAction({ name, id, state, job, last_run: run }) {
  const canRetry = job ? job.state === 'backoff' : state === 'failed' || run?.ok === false;
  return canRetry &&
    { label: 'Retry', method: 'timer.retry', params: { name, id }, done: `Retrying ${name}.` };
}

/** @param {Timer} timer */
export function timerButtons(timer) {
  const { name, id, state } = timer;
  const params = { name, id };
  return buttons(
    state !== 'waiting' && state !== 'done' && {
      label: timer.queue ? 'Run now' : 'Fire now', method: 'timer.trigger', params,
      done: `Triggered ${name}.`,
    },
    retryAction(timer),
    state !== 'done' && (timer.paused
      ? { label: 'Resume', method: 'timer.resume', params, done: `Resumed ${name}.` }
      : { label: 'Pause', method: 'timer.pause', params, done: `Paused ${name}.` }),
    timer.job && {
      label: 'Kill run', method: 'timer.abort', params, done: `Told the run of ${name} to end.`,
      question: {
        title: `Kill the run of ${name}?`,
        detail: 'Its job is given up, with no retry and no alert. The schedule goes on.',
      },
    },
    {
      label: 'Cancel timer', method: 'timer.cancel', params, done: `Cancelled ${name}.`,
      question: {
        title: `Cancel ${name}?`,
        detail: 'The timer and its history are removed for good. A run in progress goes on.',
      },
    });
}
