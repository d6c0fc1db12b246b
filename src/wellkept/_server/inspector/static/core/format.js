const DAY = new Intl.DateTimeFormat(undefined, { day: "numeric", month: "short", year: "numeric" });
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });
const WEEKDAY = new Intl.DateTimeFormat(undefined, {
  weekday: "short",
  hour: "numeric",
  minute: "2-digit",
});

export const DAY_MS = 86_400_000;

export const day = (time) => DAY.format(new Date(time));
export const moment = (time) => MOMENT.format(new Date(time));
export const clock = (time) => CLOCK.format(new Date(time));
export const weekdayClock = (time) => WEEKDAY.format(new Date(time));
export const number = (value) => value.toLocaleString();
export const percent = (fraction) => `${Math.round(fraction * 100)}%`;
export const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;
export const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;
export const words = (name) => name.replaceAll(/[_-]/g, " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const sum = (numbers) => numbers.reduce((total, one) => total + one, 0);
export const start = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);
export const span = (from, to) => `${day(from)} – ${to ? day(to) : "now"}`;

/** Any JSON value as text. */
export const plain = (value, indent) =>
  typeof value === "string" ? value : JSON.stringify(value, null, indent);

/** The same on one line, with spaces at which it can wrap. */
export const inline = (value) =>
  typeof value === "string" ? value : plain(value, 1).replaceAll(/\n */g, " ");

export function pairs(object) {
  const shown = Object.entries(object).map(([name, value]) => `${name}:\u00a0${inline(value)}`);
  return shown.join(", ");
}

export function bytes(size) {
  const power = Math.min(Math.floor(Math.log10(Math.max(size, 1)) / 3), 3);
  return `${(size / 1000 ** power).toFixed(power ? 1 : 0)} ${["B", "kB", "MB", "GB"][power]}`;
}

export function duration(seconds) {
  const units = { day: 86_400, hour: 3600, minute: 60, second: 1 };
  const [unit, size] = Object.entries(units).find(([, size]) => seconds >= size) ?? ["second", 1];
  return count(Math.round(seconds / size), unit);
}

/** A time's date in the browser's zone, as a date field takes it. */
export function isoDay(time) {
  const date = new Date(time);
  return new Date(date - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}

/** The last instant of a date from the address, or undefined if it is none. */
export function endOf(date) {
  const end = new Date(`${date}T23:59:59.999`);
  return Number.isNaN(end.getTime()) ? undefined : end.toISOString();
}
