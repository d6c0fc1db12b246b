// How each kind of record looks, and which view shows it in full. The server writes
// declared-kinds.js from the declarations in `_kinds`.

import declared from "./declared-kinds.js";
import { capital, words } from "./format.js";
import { linkTo } from "./route.js";

/** The names of the kinds that `/v1/records` and search cover. */
export const KINDS = declared.searchable;

/** Who reads a record of each visibility. */
export const AUDIENCES = {
  user: "This user",
  project: "The project",
  agent: "The agent's users",
  tenant: "The whole tenant",
  global: "Every tenant",
};

export const isRecord = (name) => KINDS.includes(name);

export function kindOf(kind) {
  const display = declared.displays[kind] ?? { icon: "braces", tone: "slate" };
  const name = display.name ?? capital(words(kind));
  return { ...display, name, plural: display.plural ?? `${name}s` };
}

/** The link to the view that shows a record in full, if its kind has one. */
export function linkToView(record) {
  const { view } = kindOf(record.kind);
  if (!view) return undefined;
  const [page, query] = view.split("?");
  const params = [...new URLSearchParams(query)].map(([name, field]) => [
    name,
    record[field.slice(1, -1)],
  ]);
  if (params.some(([, value]) => value === null)) return undefined;
  // A conversation opens only in a scope that writes to where it lies.
  if (page === "conversations") params.push(["private_to_project", record.private_to_project || null]);
  return linkTo(page, Object.fromEntries(params));
}
