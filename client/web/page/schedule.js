// A schedule in words. A cron expression of an unusual shape is left as it is, beside its dates.

import { session } from './api.js';
import { capital, visible, zone } from './format.js';

const DAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday'];

/** @param {string[]} items */
function listed(items) {
  return items.length > 1 ? `${items.slice(0, -1).join(', ')} and ${items.at(-1)}` : items[0];
}

/** @param {string} field */
function numbersOf(field) {
  return /^\d+(,\d+)*$/.test(field) ? field.split(',').map(Number) : undefined;
}

/** A step is a period only if it divides the whole. @param {string} field @param {number} whole */
function stepOf(field, whole) {
  const step = field === '*' ? 1 : Number(/^\*\/(\d+)$/.exec(field)?.[1]);
  return step < whole && whole % step === 0 ? step : undefined;
}

/** @param {number} step @param {string} unit */
function every(step, unit) {
  return step === 1 ? `every ${unit}` : `every ${step} ${unit}s`;
}

/** @param {string} minute @param {string} hour */
function timesInWords(minute, hour) {
  const [minutes, hours] = [numbersOf(minute), numbersOf(hour)];
  const [minuteStep, hourStep] = [stepOf(minute, 60), stepOf(hour, 24)];
  const two = (/** @type {number} */ number) => String(number).padStart(2, '0');
  if (minuteStep && hourStep === 1) return every(minuteStep, 'minute');
  if (minutes && hourStep) {
    return `${every(hourStep, 'hour')} at ${listed(minutes.map((m) => `:${two(m)}`))}`;
  }
  if (!minutes || !hours || minutes.length * hours.length > 6) return undefined;
  return `at ${listed(hours.flatMap((h) => minutes.map((m) => `${two(h)}:${two(m)}`)))}`;
}

/** @param {string} word */
function dayOf(word) {
  return /^[0-7]$/.test(word) ? DAYS[Number(word) % 7]
    : DAYS.find((day) => day.slice(0, 3).toLowerCase() === word.toLowerCase());
}

/** @param {string} day @param {string} weekday */
function daysInWords(day, weekday) {
  if (weekday === '*') {
    const days = numbersOf(day);
    return day === '*' ? '' : days && `on day ${listed(days.map(String))} of each month`;
  }
  const ranges = weekday.split(',').map((range) => range.split('-').map(dayOf));
  if (day !== '*' || !ranges.flat().every(Boolean) || /0-7/.test(weekday)) return undefined;
  return `on ${listed(ranges.map((range) => range.join(' to ')))}`;
}

/** @param {string} expression */
export function cronInWords(expression) {
  const fields = expression.trim().split(/\s+/);
  if (fields.length !== 5 || fields[3] !== '*') return undefined;
  const times = timesInWords(fields[0], fields[1]);
  const days = daysInWords(fields[2], fields[4]);
  if (!times || days === undefined) return undefined;
  return days ? `${times} ${days}` : `${times.startsWith('at') ? 'every day ' : ''}${times}`;
}

/** Names a schedule's zone, unless that is the page's own. @param {string | undefined} tz */
function zoneNote(tz) {
  const name = tz === 'local' ? session.zone.replace(/^Etc\/UTC$/, 'UTC') || 'server time' : tz;
  return name && name !== zone ? ` (${name})` : '';
}

/** @param {import('./api.js').Timer} timer */
export function scheduleInWords({ cron, calendar, rrule, tz, exclude, words, ...timer }) {
  const parts = [cron ?? []].flat().map(cronInWords);
  const isPlain = parts.length > 0 && parts.every(Boolean) && !timer.zone_missing;
  // The server's words name any zone but its own.
  const needsZone = isPlain || (tz === 'local' && (cron || calendar || rrule));
  const text = isPlain ? parts.join(', and ') : words.schedule;
  return visible(`${capital(text)}${needsZone ? zoneNote(tz) : ''}` +
    `${exclude?.length ? ', with exceptions' : ''}`);
}
