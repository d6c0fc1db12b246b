import { html } from "../core/html.js";
import { linkWith } from "../core/route.js";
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
 * A list beside one of its items. A narrow screen shows the item if the address has `chosen`
 * it, and otherwise the list; `back` holds the changes that lead from one to the other.
 */
export const Split = ({ list, chosen, back, backText, children }) => html`
  <div class="split ${chosen ? "chosen" : ""}">
    <div class="split-list">${list}</div>
    <div class="split-item">
      <${Button} look="quiet back" icon="chevron-left" href=${linkWith(back)}>${backText}<//>
      ${children}
    </div>
  </div>
`;
