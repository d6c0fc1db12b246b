export const number = (value) => value.toLocaleString();
export const signed = (value) => `${value < 0 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;
export const count = (n, one, many = `${one}s`) => `${number(n)} ${n === 1 ? one : many}`;
export const words = (name) => name.replaceAll(/[_-]/g, " ");
export const capital = (text) => text.charAt(0).toUpperCase() + text.slice(1);
export const sum = (numbers) => numbers.reduce((total, one) => total + one, 0);
export const start = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);

/** Only all is 100%, and only none is 0%. */
export function percent(fraction) {
  const rounded = Math.round(fraction * 100);
  return `${fraction > 0 && fraction < 1 ? Math.min(Math.max(rounded, 1), 99) : rounded}%`;
}

/** Any JSON value as text. */
export const plain = (value, indent) =>
  typeof value === "string" ? value : JSON.stringify(value, null, indent);

// A text that looks like another value, or whose ends cannot be seen.
const NEEDS_QUOTES = /^(-?\d[\d.e+-]*|true|false|null|)$|^[\s"[{]|\s$/i;

/** The same on one line, with spaces at which it can wrap. Different values never look alike. */
export const inline = (value) =>
  typeof value === "string" && !NEEDS_QUOTES.test(value)
    ? value
    : JSON.stringify(value, null, 1).replaceAll(/\n */g, " ");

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
