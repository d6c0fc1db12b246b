import { html, useRef } from "../core/html.js";
import { linkWith, setParams } from "../core/route.js";
import { Button } from "./controls.js";

export const PageHeader = ({ title, about, children }) => html`
  <header class="page-header">
    <div>
      <h1 tabindex="-1">${title}</h1>
      <p>${about}</p>
    </div>
    <div class="actions">${children}</div>
  </header>
`;

/**
 * Which item of a list is open: the chosen one, else the first. It stays open when the list's
 * order changes. Call `onGone` after deleting it, since the list on hand still holds it; that
 * also makes the changes in `back` to the address.
 */
export function useOpenItem(chosen, page, { back, idOf = (item) => item.id }) {
  const { current: held } = useRef({});
  const all = page.data?.items.map(idOf) ?? [];
  const ids = held.stale === page.data ? all.filter((id) => id !== held.dropped) : all;
  if (!ids.includes(held.first)) held.first = ids[0];
  const open = chosen ?? held.first;
  function onGone() {
    Object.assign(held, { stale: page.data, dropped: open });
    setParams(back);
  }
  return [open, onGone];
}

/**
 * A list beside its open item. A narrow screen shows the item if the address has `chosen` it, and
 * otherwise the list; `back` holds the changes that lead from one to the other.
 */
export const Split = ({ list, chosen, back, backText, children }) => html`
  <div class="split ${chosen ? "chosen" : ""} ${children ? "" : "alone"}">
    <div class="split-list">${list}</div>
    ${
      children &&
      html`
        <div class="split-item">
          <${Button} look="quiet back" icon="chevron-left" href=${linkWith(back)}>${backText}<//>
          ${children}
        </div>
      `
    }
  </div>
`;
