// The public HTTP API, for the chosen user.

import { access, keyWasRefused, scope } from "./access.js";
import { useEffect, useMemo, useState } from "./html.js";
import { ApiError, request } from "./http.js";
import { shared } from "./shared.js";

const writes = shared(0);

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

export const get = async (route, query) => (await call("GET", route, { query })).json();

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
export const ask = async (route, json) => (await call("POST", route, { json })).json();

/** A write. Afterwards `refresh` has everything on the page read again. */
export const change = async (method, route, options) => (await call(method, route, options)).json();

export const refresh = () => writes.set(writes.get() + 1);

/** The result of `load`, run again when `inputs` change, after a write, and `every` so many ms. */
export function useData(load, inputs, { every } = {}) {
  const [result, setResult] = useState({});
  const question = useMemo(() => ({}), [writes.use(), ...inputs]);
  useEffect(() => {
    let wanted = true;
    let timer;
    async function run() {
      try {
        const data = await load();
        if (wanted) setResult({ question, data });
      } catch (error) {
        if (wanted) setResult({ question, error });
      }
      if (wanted && every) timer = setTimeout(again, every);
    }
    function again() {
      if (document.hidden) timer = setTimeout(again, every);
      else run();
    }
    run();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [question]);
  // What is shown stays until its successor arrives, so that the page does not jump.
  return result.question === question ? result : { data: result.data, loading: true };
}

/** For a part of a view that belongs to a store which may be switched off. */
export function orNone(error) {
  if (error.code !== "store_disabled") throw error;
}
