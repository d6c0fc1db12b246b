// Every date and time on the page. They are in the zone in which the library dates what a model is
// given, which is the profile's or else UTC, and not in the browser's.

export const DAY_MS = 86_400_000;

let timeZone = "UTC";

export function setZone(name) {
  // The one zone that Python knows and browsers do not. It keeps UTC's time.
  timeZone = !name || name === "Factory" ? "UTC" : name;
}

export const zone = () => timeZone;

function formatter(options, locale) {
  const byZone = {};
  return (time) =>
    (byZone[timeZone] ??= new Intl.DateTimeFormat(locale, { ...options, timeZone })).format(
      new Date(time),
    );
}

const DATE = { day: "numeric", month: "short", year: "numeric" };
const CLOCK = { hour: "numeric", minute: "2-digit" };

export const day = formatter(DATE);
export const moment = formatter({ ...DATE, ...CLOCK, timeZoneName: "short" });
export const clock = formatter({ timeStyle: "short" });
export const weekdayClock = formatter({ weekday: "short", ...CLOCK });
export const span = (from, to) => (to ? `${day(from)} – ${day(to)}` : `From ${day(from)}`);

const withOffset = formatter({ timeZoneName: "longOffset" }, "en");

function offsetAt(time) {
  const [, sign, hours = 0, minutes = 0, seconds = 0] = withOffset(time).match(
    /GMT(?:([+-])(\d+):(\d+)(?::(\d+))?)?/,
  );
  return (sign === "-" ? -1000 : 1000) * (hours * 3600 + minutes * 60 + Number(seconds));
}

/** A time's date, as a date field takes it. */
export const isoDay = (time) =>
  new Date(new Date(time).getTime() + offsetAt(time)).toISOString().slice(0, 10);

/** The last instant of a date from the address, or undefined if it is none. */
export function endOf(date) {
  const inUtc = Date.parse(`${date}T23:59:59.999Z`);
  if (Number.isNaN(inUtc)) return undefined;
  return new Date(inUtc - offsetAt(inUtc - offsetAt(inUtc))).toISOString();
}
