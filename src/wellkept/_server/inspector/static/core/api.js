// The public HTTP API, for the chosen user.

import { access, keyWasRefused, scope } from "./access.js";
import { useEffect, useMemo, useRef, useState } from "./html.js";
import { ApiError, jsonOf, request } from "./http.js";
import { shared } from "./shared.js";

const LATE_MS = 3000;
const GIVEN_UP_MS = 20_000;

const writes = shared(0);

/** For each live part of the page whose answer is overdue, the time of its last one. */
export const overdue = shared(new Map());

/** A template tag that escapes each id in a path. */
export function path(parts, ...ids) {
  // Browsers resolve these two in any spelling, and would ask for another path.
  if (ids.some((id) => id === "." || id === "..")) {
    throw new ApiError("A browser cannot ask for an id that is only dots.", 0, "invalid_input");
  }
  return String.raw(parts, ...ids.map(encodeURIComponent));
}

export async function call(method, route, options = {}) {
  const { secret } = access.get();
  try {
    const query = { ...scope(), ...options.query };
    return await request(method, `v1${route}`, { ...options, secret, query });
  } catch (error) {
    if (error.status === 401) keyWasRefused(secret);
    throw error;
  }
}

export const get = async (route, query, signal) =>
  jsonOf(await call("GET", route, { query, signal }));

/** Every page of a list that is known to be short. */
export async function getAll(route, query) {
  const items = [];
  for (let offset = 0; offset !== null;) {
    const page = await get(route, { ...query, offset, limit: 1000 });
    items.push(...page.items);
    offset = page.next_offset;
  }
  return items;
}

/** A POST that only reads. */
export const ask = async (route, json) => jsonOf(await call("POST", route, { json }));

let unanswered;

/**
 * A write. If its answer is lost and it is sent again, it has the same idempotency key, so the
 * server answers as before and does it once. Afterwards `refresh` has the page read again.
 */
export async function change(method, route, options = {}) {
  const sent = JSON.stringify([scope(), method, route, options]);
  const once =
    unanswered?.sent === sent ? unanswered.once : crypto.getRandomValues(new Uint32Array(4)).join("-");
  unanswered = undefined;
  try {
    return await jsonOf(await call(method, route, { ...options, once }));
  } catch (error) {
    if (error.code === "already_done") return undefined;
    // After a failure of its own, the server would hold the key for a write that it never made.
    if (error.isOutage && error.code !== "unavailable" && error.code !== "internal") {
      unanswered = { sent, once };
    }
    throw error;
  }
}

export const refresh = () => writes.set(writes.get() + 1);

/**
 * The result of `load`, run again when `inputs` change, after a write, and `every` so many ms.
 * Such a live one gets a signal that ends a hanging request, and keeps its data through an outage.
 */
export function useData(load, inputs, { every } = {}) {
  const [result, setResult] = useState({});
  const question = useMemo(() => ({}), [writes.use(), ...inputs]);
  const answeredAt = useRef();
  useEffect(() => {
    let wanted = true;
    let timer;
    function setOverdue(isLate) {
      const late = overdue.get();
      if (isLate) overdue.set(late.set(question, answeredAt.current));
      else if (late.delete(question)) overdue.set(late);
    }
    async function run() {
      if (answeredAt.current) timer = setTimeout(setOverdue, LATE_MS, true);
      const outcome = {};
      try {
        outcome.data = await load(every && AbortSignal.timeout(GIVEN_UP_MS));
        if (every) answeredAt.current = Date.now();
      } catch (error) {
        outcome.error = error;
      }
      if (!wanted) return;
      clearTimeout(timer);
      const isBehind = answeredAt.current && outcome.error?.isOutage;
      setOverdue(isBehind);
      if (!isBehind) setResult({ question, ...outcome });
      if (every) timer = setTimeout(again, every);
    }
    function again() {
      if (document.hidden) timer = setTimeout(again, every);
      else run();
    }
    run();
    return () => {
      wanted = false;
      clearTimeout(timer);
      setOverdue(false);
    };
  }, [question]);
  // What is shown stays until its successor arrives, so that the page does not jump.
  return result.question === question ? result : { data: result.data, loading: true };
}

/** For a part of a view that belongs to a store which may be switched off. */
export function orNone(error) {
  if (error.code !== "store_disabled") throw error;
}
