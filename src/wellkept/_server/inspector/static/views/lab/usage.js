// How a context spends its budget.

import { count, number, percent, sum } from "../../core/format.js";
import { html } from "../../core/html.js";
import { toneOf } from "./items.js";

export function Usage({ context: { tokens, items, stats } }) {
  const parts = Object.entries(stats.tokens_by_section).map(([name, size]) => ({
    name,
    size,
    tone: toneOf(items.find((one) => one.section === name)),
  }));
  const framing = tokens - sum(parts.map((one) => one.size));
  if (framing > 0) parts.push({ name: "Headings and tags", size: framing, tone: "faint" });
  const saved = stats.tokens_saved / stats.stored_tokens;
  const saving = `${percent(saved)} fewer than the ${number(stats.stored_tokens)} stored`;
  return html`
    <section class="card usage" aria-label="Tokens by section">
      <div class="usage-head">
        <p><b>${number(tokens)}</b> of ${count(stats.budget, "token")}</p>
        ${tokens > 0 && saved > 0 && html`<span class="meta">${saving}</span>`}
      </div>
      <div class="token-bar" aria-hidden="true">
        ${parts.map(
          ({ name, size, tone }) => html`
            <i
              key=${name}
              data-tone=${tone}
              title="${name}: ${size}"
              style=${{ width: `${(size / stats.budget) * 100}%` }}
            ></i>
          `,
        )}
      </div>
      <ul class="legend">
        ${parts.map(
          ({ name, size, tone }) =>
            html`<li data-tone=${tone}><i></i>${name} <b>${number(size)}</b></li>`,
        )}
      </ul>
    </section>
  `;
}
