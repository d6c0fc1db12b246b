// The lab's question: a conversation, a message and a budget.

import { get, useData } from "../../core/api.js";
import { start } from "../../core/format.js";
import { html, useState } from "../../core/html.js";
import { countFrom, linkWith, useTypedParam } from "../../core/route.js";
import { Turns } from "./turns.js";

export const DEFAULT_BUDGET = 1200;

export function Composer({ stored }) {
  const [message, setMessage] = useTypedParam("message");
  return html`
    <section class="card composer">
      <${Turns} stored=${stored}>
        ${(buttons) => html`
          <label class="composer-message">
            <span class="eyebrow">Message</span>
            <textarea
              rows="1"
              dir="auto"
              placeholder="Type what the user might say…"
              value=${message}
              onInput=${(event) => setMessage(event.target.value)}
            ></textarea>
          </label>
          <${Budget} />
          <div class="chips">${buttons}${!message && html`<${Suggestions} />`}</div>
        `}
      <//>
    </section>
  `;
}

function Budget() {
  const [chosen, choose] = useTypedParam("budget", { sliding: true });
  const budget = countFrom(chosen, DEFAULT_BUDGET);
  // While the field has the focus it keeps what is typed, even nothing, whatever the address says.
  const [typed, setTyped] = useState(null);
  function onInput({ target: { value } }) {
    setTyped(value);
    if (countFrom(value, null) !== null) choose(value);
  }
  return html`
    <div class="composer-budget">
      <label class="eyebrow" for="budget">Token budget</label>
      <input
        type="range"
        aria-label="Slide the budget"
        min="50"
        max=${Math.max(2000, budget)}
        step="50"
        value=${budget}
        onInput=${({ target }) => choose(target.value)}
      />
      <input
        id="budget"
        type="number"
        min="0"
        value=${typed ?? budget}
        onInput=${onInput}
        onBlur=${() => setTyped(null)}
      />
    </div>
  `;
}

/** The user's own latest words are the most telling things to try. */
function Suggestions() {
  const { data } = useData(() => get("/records", { kinds: "message", limit: 30 }), []);
  const said = (data?.items ?? []).filter((one) => one.role === "user" && one.text.length < 120);
  const texts = new Set(["What do you know about me?", ...said.map((one) => one.text)]);
  return [...texts]
    .filter(Boolean)
    .slice(0, 3)
    .map((text) => html`<a class="chip" href=${linkWith({ message: text })}>${start(text, 40)}</a>`);
}
