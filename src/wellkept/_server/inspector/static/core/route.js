// The address, as in "#/memories/timeline?user=ann". It lies in the fragment, so no server sees it.

import { useLayoutEffect, useRef, useState } from "./html.js";
import { shared } from "./shared.js";

const TYPING_PAUSE_MS = 160;

export const route = shared(read());

// How many steps of the history lie between an open record and the view under it.
let stepsIntoRecord = history.state;

addEventListener("hashchange", () => {
  const view = linkWith({ record: null });
  const steps = route.get().params.record ? stepsIntoRecord && stepsIntoRecord + 1 : 1;
  route.set(read());
  if (history.state === null) {
    const isOverView = route.get().params.record && linkWith({ record: null }) === view;
    history.replaceState((isOverView && steps) || 0, "");
  }
  stepsIntoRecord = history.state;
});
history.replaceState(history.state ?? 0, "");

function read() {
  const [, path, query] = location.hash.match(/^#?\/?([^?]*)\??(.*)$/s);
  return { path: path || "about", params: Object.fromEntries(new URLSearchParams(query)) };
}

/** Leaves out what is empty, and repeats a name for each value of a list. */
export function queryString(params) {
  const pairs = Object.entries(params).flatMap(([name, value]) =>
    [value].flat().flatMap((one) => (one == null || one === "" ? [] : [[name, one]])),
  );
  return pairs.length ? `?${new URLSearchParams(pairs)}` : "";
}

/** The address of a view, for the same user, project and agent. */
export function linkTo(path, params = {}) {
  const { user, project, agent, private_to_project } = route.get().params;
  return `#/${path}${queryString({ user, project, agent, private_to_project, ...params })}`;
}

/** This address with some parameters changed. */
export function linkWith(changes) {
  const { path, params } = route.get();
  return linkTo(path, { ...params, ...changes });
}

export function go(link) {
  if (link === linkWith({})) return;
  history.pushState((stepsIntoRecord = 0), "", link);
  route.set(read());
}

/** Change parameters without a step in the history. */
export function setParams(changes) {
  history.replaceState(history.state, "", linkWith(changes));
  route.set(read());
}

/** Closing a record undoes the steps that opened it, so that Back then leaves the view. */
export function closeRecord() {
  const { path, params } = route.get();
  if (!params.record) return;
  if (!history.state) return setParams({ record: null });
  history.go(-history.state);
  route.set({ path, params: { ...params, record: undefined } }); // the browser takes a moment
}

/** Forget all that the address holds. */
export function clearAddress() {
  history.replaceState(0, "", "#/");
  route.set(read());
}

export const useParams = () => route.use().params;

/** A whole number from the address, where anything may have been typed. */
export function countFrom(text, fallback = 0) {
  return /^\d{1,9}$/.test(text ?? "") ? Number(text) : fallback;
}

/**
 * A field's value, which reaches the address once the typing pauses, or if it is `sliding` at
 * intervals while it moves. It also clears the parameters in `resets`.
 */
export function useTypedParam(name, { resets = [], sliding } = {}) {
  const settled = useParams()[name] ?? "";
  const [draft, setDraft] = useState(null);
  const timer = useRef();
  const latest = useRef();
  useLayoutEffect(() => () => clearTimeout(timer.current), []);
  function settle() {
    timer.current = null;
    setParams({ ...Object.fromEntries(resets.map((one) => [one, null])), [name]: latest.current });
    setDraft(null);
  }
  function type(value) {
    setDraft((latest.current = value));
    if (sliding && timer.current) return;
    clearTimeout(timer.current);
    timer.current = setTimeout(settle, TYPING_PAUSE_MS);
  }
  return [draft ?? settled, type];
}
