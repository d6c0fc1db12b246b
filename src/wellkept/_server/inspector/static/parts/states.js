// What a view shows in place of its data.

import { overdue, refresh } from "../core/api.js";
import { html } from "../core/html.js";
import { linkTo, linkWith, route } from "../core/route.js";
import { moment } from "../core/time.js";
import { Button } from "./controls.js";
import { Icon } from "./icon.js";

export const Empty = ({ icon = "search", title, action, children }) => html`
  <div class="empty">
    <span class="empty-icon"><${Icon} name=${icon} /></span>
    <h3>${title}</h3>
    ${children && html`<p>${children}</p>`} ${action}
  </div>
`;

/** For a list that its filters have emptied. `filters` names their parameters in the address. */
export function NothingMatches({ title = "Nothing matches", filters, children }) {
  const href = linkWith(Object.fromEntries(filters.map((name) => [name, null])));
  const action = html`<${Button} icon="x" href=${href}>Clear the filters<//>`;
  return html`<${Empty} title=${title} action=${action}>${children}<//>`;
}

/** What went wrong with an action: an `error` if there is one, or else its children. */
export const Problem = ({ error, children = error?.message }) =>
  children &&
  html`
    <p class="problem" role="alert">
      <${Icon} name="circle-exclamation-point" /><span>${children}</span>
    </p>
  `;

/** It floats, so that nothing moves when it appears. */
export function Stale() {
  const times = [...overdue.use().values()];
  return (
    times.length > 0 &&
    html`<div class="stale">
      <${Problem}>This is stale. The server last answered on ${moment(Math.min(...times))}.<//>
    </div>`
  );
}

export const Skeleton = () => html`
  <div class="skeleton" role="progressbar" aria-label="Loading"><i></i><i></i><i></i></div>
`;

const TITLES = {
  store_disabled: "This store is switched off",
  not_found: "Not found",
  permission_denied: "This key may not do that",
};

/** What went wrong with a view or a part of it, and a way on. */
export function Failure({ error, retry = refresh, wayOut }) {
  // A refusal would only come again, so the way on is the view without what its address asks for.
  const isRefusal = error.status >= 400 && error.status < 429;
  const plainView = linkTo(route.get().path);
  const action = isRefusal
    ? (wayOut ?? (plainView !== linkWith({}) && html`<${Button} href=${plainView}>Reset this view<//>`))
    : html`<${Button} icon="rotate-ccw" onClick=${retry}>Try again<//>`;
  return html`
    <div role="alert" data-tone="red">
      <${Empty}
        icon="circle-exclamation-point"
        title=${TITLES[error.code] ?? "This could not be loaded"}
        action=${action}
      >
        ${error.message}
      <//>
    </div>
  `;
}

/** Draws a result of `useData`. Its child is a function of the data; `empty` is for no items. */
export function Loaded({ from: { data, error, loading }, empty, children }) {
  if (error) return html`<${Failure} error=${error} />`;
  if (data === undefined) return html`<${Skeleton} />`;
  return html`
    <div class="loaded" aria-busy=${Boolean(loading)}>
      ${empty && !data.items.length ? empty : children(data)}
    </div>
  `;
}
