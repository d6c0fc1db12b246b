// What changed lately, each old value beside the new.

import { percent } from "../../core/format.js";
import { html } from "../../core/html.js";
import { linkWith } from "../../core/route.js";
import { Card, Day } from "../../parts/controls.js";
import { Icon } from "../../parts/icon.js";
import { MessageLink } from "./lines.js";

export const Changes = ({ changes }) => html`
  <${Card} title="Changed lately" note="The old value, and what took its place">
    ${
      changes.length
        ? html`<ul class="rows">${changes.map((change) => html`<${Change} ...${change} />`)}</ul>`
        : html`<p class="nothing">Nothing has changed yet.</p>`
    }
  <//>
`;

const Change = ({ old, new: next, at, probability }) => html`
  <li class="change ${probability < 1 ? "doubtful" : ""}">
    <${Side} as="del" wording=${old} />
    <${Icon} name="arrow-right" />
    ${
      next
        ? html`<${Side} as="ins" wording=${next} />`
        : html`<div><span>No longer true</span><span class="meta"><${Day} of=${at} /></span></div>`
    }
    ${
      probability < 1 &&
      html`<p class="meta">Read from your words: ${percent(probability)} likely to be a change.</p>`
    }
  </li>
`;

const Side = ({ as, wording: { id, kind, text, at, source } }) => html`
  <div>
    <a href=${linkWith({ record: id })} title="Open this ${kind}"><${as} dir="auto">${text}<//></a>
    <span class="meta dotted">
      <${Day} of=${at} />${source && html`<span><${MessageLink} id=${source}>Message<//></span>`}
    </span>
  </div>
`;
