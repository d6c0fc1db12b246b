// What a view shows in place of its data.

import { refresh } from "../core/api.js";
import { html } from "../core/html.js";
import { Button } from "./controls.js";
import { Icon } from "./icon.js";

export const Empty = ({ icon = "search", title, action, children }) => html`
  <div class="empty">
    <span class="empty-icon"><${Icon} name=${icon} /></span>
    <h3>${title}</h3>
    ${children && html`<p>${children}</p>`} ${action}
  </div>
`;

export const Problem = ({ children }) => html`
  <p class="problem" role="alert">
    <${Icon} name="circle-exclamation-point" /><span>${children}</span>
  </p>
`;

export const Skeleton = () => html`
  <div class="skeleton" role="progressbar" aria-label="Loading"><i></i><i></i><i></i></div>
`;

const TITLES = {
  store_disabled: "This store is switched off",
  not_found: "Not found",
  permission_denied: "This key may not do that",
};

export const Failure = ({ error, retry = refresh }) => html`
  <div role="alert" data-tone="red">
    <${Empty}
      icon="circle-exclamation-point"
      title=${TITLES[error.code] ?? "This could not be loaded"}
      action=${!TITLES[error.code] && html`<${Button} icon="rotate-ccw" onClick=${retry}>Try again<//>`}
    >
      ${error.message}
    <//>
  </div>
`;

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
