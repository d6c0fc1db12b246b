import { queryString } from "./route.js";

const NO_ANSWER = "The server does not answer. Check that it is still running.";

export class ApiError extends Error {
  constructor(message, status = 0, code = "unreachable") {
    super(message);
    Object.assign(this, { status, code });
  }

  /** The server did not refuse, so a write may have been made, and a read may yet succeed. */
  get isOutage() {
    return this.code === "unreachable" || this.status >= 500;
  }
}

/** Paths are relative, since the server may be mounted under any prefix. */
export async function request(method, path, { secret, query = {}, json, body, signal, once }) {
  // With this header, an error's advice is worded for the page.
  const headers = { authorization: `Bearer ${secret}`, "wellkept-interface": "page" };
  if (once) headers["idempotency-key"] = once;
  if (json !== undefined) {
    headers["content-type"] = "application/json";
    body = JSON.stringify(json);
  }
  let response;
  try {
    response = await fetch(path + queryString(query), { method, headers, body, signal });
  } catch {
    throw new ApiError(NO_ANSWER);
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({})); // a proxy's error may not be JSON
  const message = error?.message ?? `The server answered with status ${response.status}.`;
  throw new ApiError(message, response.status, error?.code ?? "unknown");
}

/**
 * A whole number that JavaScript would round keeps its digits, for `JSON.stringify` to show. So does
 * 1.0 among a tool's parameters, where it is another setting than 1.
 */
export function parseExactly(text) {
  const wholeFloats = new Map(); // for each object or array, their names and spellings
  function respell(holder) {
    if (typeof holder !== "object" || holder === null) return;
    Object.values(holder).forEach(respell);
    for (const [name, source] of wholeFloats.get(holder) ?? []) holder[name] = JSON.rawJSON(source);
  }
  return JSON.parse(text, function (name, value, { source } = {}) {
    if (name === "parameters") respell(value);
    if (typeof value !== "number") return value;
    if (/^-?\d+\.0$/.test(source)) {
      if (!wholeFloats.has(this)) wholeFloats.set(this, []);
      wholeFloats.get(this).push([name, source]);
    }
    return !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? JSON.rawJSON(source) : value;
  });
}

export async function jsonOf(response) {
  try {
    return parseExactly(await response.text());
  } catch {
    throw new ApiError("The server's answer was cut off. Try again.");
  }
}
