// Times, counts and users' text, for people. Times are in the browser's zone.

import { session } from './api.js';

export const MINUTE = 60;
export const HOUR = 60 * MINUTE;
export const DAY = 24 * HOUR;

/** @param {Intl.DateTimeFormatOptions} options @returns {(time: number) => string} */
function formatter(options) {
  const format = new Intl.DateTimeFormat('en-GB', { hourCycle: 'h23', ...options });
  return (time) => format.format(time * 1000).replace(/,/g, '');
}

export const zone = new Intl.DateTimeFormat().resolvedOptions().timeZone;
export const clockTime = formatter({ hour: '2-digit', minute: '2-digit' });
export const weekday = formatter({ weekday: 'short', day: 'numeric' });
const exactTime = formatter({ hour: '2-digit', minute: '2-digit', second: '2-digit' });
const date = formatter({ weekday: 'short', day: 'numeric', month: 'short' });
const year = formatter({ year: 'numeric' });

/** "Tue 9 Mar 03:00", with seconds and the year where they matter. @param {number} time */
export function moment(time) {
  const ofYear = year(time) === year(session.now) ? '' : ` ${year(time)}`;
  return `${date(time)}${ofYear} ${exactTime(time).replace(/:00$/, '')}`;
}

/** "250ms", "4m 10s", "2d 3h". @param {number} seconds */
export function span(seconds) {
  if (seconds < 0.9995) return seconds > 0 ? `${Math.round(seconds * 1000)}ms` : '0s';
  if (seconds < 10) return `${Number(seconds.toFixed(1))}s`;
  const whole = Math.round(seconds);
  const parts = [`${Math.floor(whole / DAY)}d`, `${Math.floor(whole % DAY / HOUR)}h`,
    `${Math.floor(whole % HOUR / MINUTE)}m`, `${whole % MINUTE}s`];
  const first = parts.findIndex((part) => part[0] !== '0');
  return parts.slice(first, first + 2).filter((part) => part[0] !== '0').join(' ');
}

/** "in 5m", "2h ago". @param {number} time */
export function relative(time) {
  const ahead = Math.round(time - session.now);
  if (ahead === 0) return 'now';
  return ahead > 0 ? `in ${span(ahead)}` : `${span(-ahead)} ago`;
}

/** @param {number} number */
export function digits(number) {
  return number.toLocaleString('en');
}

/** @param {number} number @param {string} noun */
export function count(number, noun) {
  return `${digits(number)} ${noun}${number === 1 ? '' : 's'}`;
}

/** @param {string} text */
export function capital(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Spells out the characters that would hide or reorder text. @param {string} text */
export function visible(text) {
  return text.replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

/** A command's output, without the colours that it meant for a terminal. @param {string} text */
export function printed(text) {
  // eslint-disable-next-line no-control-regex
  return visible(text.replace(/\x1b\[[0-9;]*[mK]/g, '').replace(/\r\n?/g, '\n'));
}
