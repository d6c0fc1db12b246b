// The context lab: what a model would be given for a message, and why.

import { ask, get, useData } from "../core/api.js";
import { capital, count, day, number, percent, start, sum } from "../core/format.js";
import { html, useState } from "../core/html.js";
import { isRecord, kindOf } from "../core/kinds.js";
import { countFrom, linkWith, setParams, useParams, useTypedParam } from "../core/route.js";
import { Badge, Button, Card, CopyButton, Segments } from "../parts/controls.js";
import { Icon } from "../parts/icon.js";
import { PageHeader } from "../parts/page.js";
import { Score, Signals } from "../parts/signals.js";
import { Empty, Loaded } from "../parts/states.js";

const DEFAULT_BUDGET = 1200;
const LEFT_OUT_AT_FIRST = 4;
const TIERS = [
  ["core", "Core", "In the system prompt, whatever the message"],
  ["recalled", "Recalled", "After the message, because of it"],
];
const FORMS = [
  ["items", "Explained"],
  ["text", "Exact text"],
];

export function Lab() {
  const { message = "", budget: asked, form = "items" } = useParams();
  const budget = countFrom(asked, DEFAULT_BUDGET);
  const result = useData(() => ask("/context", { message, budget }), [message, budget]);
  const switcher = html`
    <${Segments}
      label="Form"
      value=${form}
      options=${FORMS}
      onChange=${(one) => setParams({ form: one })}
    />
  `;
  return html`
    <${PageHeader}
      title="Context lab"
      about="What the model would be given for a message, and why."
    />
    <${Composer} />
    <${Loaded} from=${result}>
      ${(context) => html`
        <${Usage} context=${context} />
        <div class="lab-columns">
          <${Card}
            title="Given to the model"
            note=${count(context.items.length, "item")}
            actions=${switcher}
          >
            <${Given} context=${context} message=${message} exact=${form === "text"} />
          <//>
          <${LeftOut} items=${context.omitted} />
        </div>
      `}
    <//>
  `;
}

function Composer() {
  const [message, setMessage] = useTypedParam("message");
  const [typed, setBudget] = useTypedParam("budget", { sliding: true });
  const onBudget = ({ target }) => target.value && setBudget(target.value);
  const budget = countFrom(typed, DEFAULT_BUDGET);
  return html`
    <section class="card composer">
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
      <div class="composer-budget">
        <label class="eyebrow" for="budget">Token budget</label>
        <input
          type="range"
          aria-label="Slide the budget"
          min="50"
          max=${Math.max(2000, budget)}
          step="50"
          value=${budget}
          onInput=${onBudget}
        />
        <input id="budget" type="number" min="0" value=${budget} onInput=${onBudget} />
      </div>
      ${!message && html`<${Suggestions} />`}
    </section>
  `;
}

/** The user's own latest words are the most telling things to try. */
function Suggestions() {
  const { data } = useData(() => get("/records", { kinds: "message", limit: 30 }), []);
  const said = (data?.items ?? []).filter((one) => one.role === "user" && one.text.length < 120);
  const texts = new Set(["What do you know about me?", ...said.map((one) => one.text)]);
  return html`
    <div class="chips">
      ${[...texts]
        .filter(Boolean)
        .slice(0, 3)
        .map(
          (text) =>
            html`<a class="chip" href=${linkWith({ message: text })}>${start(text, 60)}</a>`,
        )}
    </div>
  `;
}

const toneOf = (item) => (item.tier === "core" ? "ink" : kindOf(item.kind).tone);

function Usage({ context: { tokens, items, stats } }) {
  const parts = Object.entries(stats.tokens_by_section).map(([name, size]) => ({
    name,
    size,
    tone: toneOf(items.find((one) => one.section === name)),
  }));
  const framing = tokens - sum(parts.map((one) => one.size));
  if (framing > 0) parts.push({ name: "Headings and tags", size: framing, tone: "faint" });
  const saved = stats.tokens_saved / stats.stored_tokens;
  // Something was given, so this is never rounded up to all.
  const saving = `${percent(Math.min(saved, 0.99))} fewer than the ${number(stats.stored_tokens)} stored`;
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

function Given({ context, message, exact }) {
  const { items, stats } = context;
  if (!items.length && !stats.stored_tokens) {
    return html`
      <${Empty} icon="brain" title="Nothing is remembered yet">
        Add a memory under Memories, or import conversations under Admin.
      <//>
    `;
  }
  const nothing = {
    core: "No profile, and no pinned fact that fits.",
    recalled: message ? "Nothing both relevant and within the budget." : "Type a message above.",
  };
  const best = Math.max(...items.map((one) => one.score ?? 0));
  return html`
    ${TIERS.map(([tier, name, about]) => {
      const own = items.filter((one) => one.tier === tier);
      return html`
        <div class="band">
          <h3>${name}</h3>
          <span class="meta">${about}</span>
          ${
            exact &&
            context[tier] &&
            html`<${CopyButton} text=${context[tier]} label="Copy the ${tier} text" />`
          }
        </div>
        ${
          !own.length
            ? html`<p class="nothing">${nothing[tier]}</p>`
            : exact
              ? html`<pre class="prompt">${context[tier]}</pre>`
              : html`<${Sections} items=${own} best=${best} />`
        }
      `;
    })}
    ${
      stats.keywords.length + stats.intents.length > 0 &&
      html`
        <footer class="reading">
          <span class="meta">Read from the message</span>
          ${stats.intents.map((one) => html`<${Badge} tone="green">Intent: ${one}<//>`)}
          ${stats.keywords.slice(0, 24).map((one) => html`<${Badge}>${one}<//>`)}
        </footer>
      `
    }
  `;
}

const bestFirst = (one, other) => (other.score ?? 0) - (one.score ?? 0);

const Sections = ({ items, best }) =>
  [...Map.groupBy(items.toSorted(bestFirst), (one) => one.section)].map(
    ([section, own]) => html`
      <div class="section ${own[0].tier}" key=${section} data-tone=${toneOf(own[0])}>
        <h4><i></i>${section}</h4>
        ${own.map((one) => html`<${Item} key=${one.id} item=${one} open=${one.score === best} />`)}
      </div>
    `,
  );

function Item({ item, open, leftOut }) {
  // A shown item's text is its line in the prompt, which starts with its id and often a date.
  const [, date, text] = leftOut
    ? [, , item.text]
    : item.text.match(/^(?:\[[^\]]*\] )?(?:(\d{4}-\d\d-\d\d) )?(.*)$/s);
  const details = leftOut
    ? [kindOf(item.kind).name]
    : [capital(item.reason), date && day(`${date}T12:00`), count(item.tokens, "token")];
  return html`
    <details class="item" open=${open}>
      <summary>
        <${Icon} name="chevron-right" />
        <span class="item-text">
          <span class=${leftOut ? "clamp" : ""} dir="auto">${text}</span>
          <span class="meta">${details.filter(Boolean).join(" · ")}</span>
        </span>
        ${item.score !== null && html`<${Score} value=${item.score} tone=${leftOut ? "slate" : "green"} />`}
      </summary>
      <div class="item-why">
        ${
          item.score === null
            ? html`<p class="meta">A rule chose this, and not search, so it has no score.</p>`
            : html`<${Signals} signals=${item.signals} score=${item.score} />`
        }
        ${
          isRecord(item.kind) &&
          html`<a class="more" href=${linkWith({ record: item.id.replace(/-\d+$/, "") })}
            >Open this memory<${Icon} name="arrow-right"
          /></a>`
        }
      </div>
    </details>
  `;
}

function LeftOut({ items }) {
  return html`
    <${Card}
      title="Left out"
      note=${items.length > 0 && `${number(items.length)} considered and not given`}
    >
      ${[...Map.groupBy(items.toSorted(bestFirst), (one) => one.reason)].map(
        ([reason, own]) => html`<${Reason} key=${reason} reason=${reason} items=${own} />`,
      )}
      ${!items.length && html`<p class="nothing">Nothing was found and then left out.</p>`}
    <//>
  `;
}

function Reason({ reason, items }) {
  const [all, setAll] = useState(false);
  return html`
    <div class="band">
      <h3>${capital(reason)}</h3>
      <span class="meta">${number(items.length)}</span>
    </div>
    <div class="section">
      ${items
        .slice(0, all ? undefined : LEFT_OUT_AT_FIRST)
        .map((one) => html`<${Item} key=${one.id} item=${one} leftOut />`)}
      ${
        items.length > LEFT_OUT_AT_FIRST &&
        html`
          <${Button} look="quiet" onClick=${() => setAll(!all)}>
            ${all ? "Show fewer" : `Show ${items.length - LEFT_OUT_AT_FIRST} more`}
          <//>
        `
      }
    </div>
  `;
}
