import { queryString } from "./route.js";

export class ApiError extends Error {
  constructor(message, status = 0, code = "unreachable") {
    super(message);
    Object.assign(this, { status, code });
  }
}

/** Paths are relative, since the server may be mounted under any prefix. */
export async function request(method, path, { secret, query = {}, json, body, signal }) {
  const headers = { authorization: `Bearer ${secret}` };
  if (json !== undefined) {
    headers["content-type"] = "application/json";
    body = JSON.stringify(json);
  }
  let response;
  try {
    response = await fetch(path + queryString(query), { method, headers, body, signal });
  } catch (cause) {
    if (signal?.aborted) throw cause;
    throw new ApiError("The server does not answer. Check that it is still running.");
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({})); // a proxy's error may not be JSON
  const message = error?.message ?? `The server answered with status ${response.status}.`;
  throw new ApiError(message, response.status, error?.code);
}
