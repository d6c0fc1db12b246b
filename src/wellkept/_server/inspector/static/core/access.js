// Signing in, and what the key allows. The key is kept for this tab alone, and never in a cookie,
// which every other port of the host would be sent.

import { drafts } from "./drafts.js";
import { request } from "./http.js";
import { clearAddress, route, setParams } from "./route.js";
import { shared } from "./shared.js";

const STORED_AS = `wellkept-key:${location.pathname}`;
const OTHER_TABS_MS = 150;
const ANOTHER_LINK = "Press Enter in the terminal that runs wellkept for a new link.";

/** `state` is starting, in or out. */
export const access = shared({ state: "starting" });

// A link works once, so a tab that it signed in lets in the other tabs of the same server.
const tabs = new BroadcastChannel(STORED_AS);
tabs.addEventListener("message", ({ data }) => {
  const { state, secret, byLink } = access.get();
  if (data.wanted && byLink) tabs.postMessage({ secret, byLink });
  // A bookmark, or a tab from before a restart, follows the tab that opened the new link.
  if (data.isNew && state !== "starting" && (state === "out" || byLink)) {
    signIn(data.secret, true).catch((error) => signOut(error.message));
  }
});

export async function start() {
  addEventListener("hashchange", () => route.get().params.ticket && enter());
  await enter();
}

async function enter() {
  const { ticket } = route.get().params;
  if (ticket) setParams({ ticket: null });
  let problem;
  try {
    if (ticket) {
      const secret = await redeem(ticket);
      tabs.postMessage({ secret, byLink: true, isNew: true });
      return await signIn(secret, true);
    }
  } catch (error) {
    problem = `${error.message} ${error.status === 401 ? ANOTHER_LINK : ""}`;
  }
  const known = JSON.parse(sessionStorage.getItem(STORED_AS)) ?? (await askOtherTabs());
  try {
    if (known) return await signIn(known.secret, known.byLink);
  } catch (error) {
    // If the server is only away, the key is kept for the next reload.
    if (error.status !== 401) return access.set({ state: "out", problem: error.message });
    problem ??= whyRefused(known);
  }
  signOut(problem);
}

async function redeem(ticket) {
  const response = await request("POST", "inspector/sign-in", { secret: encodeURI(ticket) });
  return (await response.json()).key;
}

function askOtherTabs() {
  return new Promise((resolve) => {
    tabs.onmessage = ({ data }) => data.secret && resolve(data);
    tabs.postMessage({ wanted: true });
    setTimeout(resolve, OTHER_TABS_MS);
  });
}

function whyRefused({ byLink }) {
  return byLink
    ? "The server has restarted. Open the new link that it printed."
    : "That key no longer works. It may have been revoked.";
}

export async function signIn(secret, byLink = false) {
  const rights = await (await request("GET", "v1/key", { secret })).json();
  sessionStorage.setItem(STORED_AS, JSON.stringify({ secret, byLink }));
  access.set({ state: "in", secret, byLink, rights });
}

export function signOut(problem) {
  const { state, byLink } = access.get();
  sessionStorage.removeItem(STORED_AS);
  access.set({ state: "out", problem });
  if (byLink) return;
  // The next key may be another person's.
  drafts.clear();
  if (state === "in") clearAddress();
}

export function keyWasRefused(secret) {
  if (secret === access.get().secret) signOut(whyRefused(access.get()));
}

export const rights = () => access.get().rights;

/** Whose memory is shown. */
export function scope() {
  const { user, project, agent, private_to_project: kept } = route.get().params;
  return { user: rights()?.user ?? user, project, agent, private_to_project: project && kept };
}

// These only decide which buttons to offer. The server decides what is allowed.

export const mayWrite = (visibility = "user") => rights().write.includes(visibility);

export function mayChange({ visibility, author }) {
  const isOwn = visibility === "user" || author === undefined || author === scope().user;
  return mayWrite(visibility) && (isOwn || rights().moderate);
}

/** The visibilities that this scope reaches, among those in a grant. */
export function reachable(grant) {
  const named = { user: true, ...scope(), tenant: true, global: true };
  const all = ["user", "project", "agent", "tenant", "global"];
  return all.filter((one) => named[one] && rights()[grant].includes(one));
}
