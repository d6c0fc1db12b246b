// A context's lines, and those that were left out, each with its reasons.

import { capital, count, number, start, words } from "../../core/format.js";
import { html, useState } from "../../core/html.js";
import { isRecord, kindOf } from "../../core/kinds.js";
import { linkWith } from "../../core/route.js";
import { day, endOf } from "../../core/time.js";
import { Badge, Button, Card, CopyButton } from "../../parts/controls.js";
import { Icon } from "../../parts/icon.js";
import { Score, Signals } from "../../parts/signals.js";
import { Empty } from "../../parts/states.js";
import { SaveCase } from "./case.js";

const LEFT_OUT_AT_FIRST = 4;
const BROUGHT_ALONG = "may change an earlier statement"; // the reason that the library gives
const TIERS = [
  ["core", "Core", "In the system prompt, whatever the message"],
  ["recalled", "Recalled", "After the message, because of it"],
];
// A line in the prompt: its id, often a date, and perhaps a mark.
const LINE = /^(?:\[[^\]]*\] )?(?:(\d{4}-\d\d-\d\d) )?(?:\(((?:partly )?outdated): [^)]*\) )?(.*)$/s;

export const toneOf = (item) => (item.tier === "core" ? "ink" : kindOf(item.kind).tone);

const recordOf = (item) => item.id.replace(/-\d+$/, "");
const wordsIn = (item) => item.text.match(LINE)[3];

/** The first words of a line's own text, as a phrase to check for. */
function phraseIn(text) {
  const own = text.replace(/^(?:\([^)]*\) )*(?:(?:user|assistant): )?…?/, "");
  return own.trim().split(/\n|…| \(| \| /)[0].split(" ").slice(0, 8).join(" ");
}

export function Given({ context, question, exact }) {
  const { items, stats } = context;
  if (!items.length && !stats.stored_tokens) {
    return html`
      <${Empty} icon="brain" title="Nothing is remembered yet">
        Add a memory under Memories, or import conversations under Admin.
      <//>
    `;
  }
  const nothing = {
    core: "No profile, pinned fact or standing statement that fits.",
    recalled: question.message ? "Nothing both relevant and within the budget." : "Type a message above.",
  };
  // The core is the same for every message, and must not push the rest off the screen.
  const tiers = question.message && !exact ? TIERS.toReversed() : TIERS;
  const best = Math.max(...items.map((one) => one.score ?? 0));
  return html`
    ${tiers.map(([tier, name, about]) => {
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
              : html`<${Sections} items=${own} best=${best} all=${items} question=${question} />`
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

const Sections = ({ items, best, ...rest }) =>
  [...Map.groupBy(items.toSorted(bestFirst), (one) => one.section)].map(
    ([section, own]) => html`
      <div class="section ${own[0].tier}" key=${section} data-tone=${toneOf(own[0])}>
        <h4><i></i>${section}</h4>
        ${own.map((one) => html`<${Item} key=${one.id} item=${one} open=${one.score === best} ...${rest} />`)}
      </div>
    `,
  );

/** `all` are the lines that are given. */
function Item({ item, open, leftOut, all = [], question }) {
  const [, date, mark, text] = leftOut ? [, , , item.text] : item.text.match(LINE);
  const facts = leftOut
    ? [kindOf(item.kind).name, `about ${count(item.tokens_needed, "token")}`]
    : [capital(item.reason), date && day(endOf(date)), count(item.tokens, "token")];
  const later = all.filter((other) => item.changed_by.includes(recordOf(other)));
  const earlier = all.filter((other) => other.changed_by.includes(recordOf(item)));
  const quoted = (items) => items.map((other) => `“${start(wordsIn(other), 90)}”`).join(", ");
  const check = leftOut ? "must" : mark ? "current" : item.tier === "core" ? "not_core" : "must_not";
  const complaint = { must: "Should be shown", current: "Still holds" }[check] ?? "Should not be here";
  return html`
    <details class="item" open=${open}>
      <summary>
        <${Icon} name="chevron-right" />
        <span class="item-text">
          <span class=${leftOut ? "clamp" : ""} dir="auto">
            ${mark && html`<${Badge} tone="amber">${capital(mark)}<//>${" "}`}${text}
          </span>
          <span class="meta">${facts.filter(Boolean).join(" · ")}</span>
          ${
            item.detail &&
            html`<span class="meta why">
              ${item.detail}${later.length > 0 && ` It comes with ${quoted(later)}`}
            </span>`
          }
          ${
            earlier.length > 0 &&
            html`<span class="meta why">
              ${item.reason === BROUGHT_ALONG ? "Brought along because of" : "It may change"}${" "}
              ${quoted(earlier)}
            </span>`
          }
        </span>
        ${item.score !== null && html`<${Score} value=${item.score} tone=${leftOut ? "slate" : "green"} />`}
      </summary>
      <div class="item-why">
        ${
          item.score === null
            ? html`<p class="meta">${withoutScore(item.signals)}</p>`
            : html`<${Signals} signals=${item.signals} score=${item.score} />`
        }
        <div class="actions">
          ${
            isRecord(item.kind) &&
            html`<a class="more" href=${linkWith({ record: recordOf(item) })}
              >Open this memory<${Icon} name="arrow-right"
            /></a>`
          }
          ${
            question.message &&
            html`<${SaveCase}
              question=${question}
              filled=${{ [check]: phraseIn(text) }}
              opener=${{ button: { icon: "flag", look: "small" }, text: complaint }}
            />`
          }
        </div>
      </div>
    </details>
  `;
}

function withoutScore(signals) {
  const strongest = Object.keys(signals)
    .filter((name) => signals[name] > 0)
    .sort((one, other) => signals[other] - signals[one]);
  return strongest.length
    ? `It was chosen among the user's statements, for: ${strongest.slice(0, 4).map(words).join(", ")}.`
    : "A rule chose this, and not search, so it has no score.";
}

export function LeftOut({ items, question }) {
  return html`
    <${Card}
      title="Left out"
      note=${items.length > 0 && `${number(items.length)} considered and not given`}
    >
      ${[...Map.groupBy(items.toSorted(bestFirst), (one) => one.reason)].map(
        ([reason, own]) => html`<${Reason} key=${reason} reason=${reason} items=${own} question=${question} />`,
      )}
      ${
        items.length
          ? html`<footer class="reading meta">
              A score only orders what search found. Whether a line is relevant depends on how well
              it matches in itself, so one that is left out may have the higher score.
            </footer>`
          : html`<p class="nothing">Nothing was found and then left out.</p>`
      }
    <//>
  `;
}

function Reason({ reason, items, question }) {
  const [all, setAll] = useState(false);
  return html`
    <div class="band">
      <h3>${capital(reason)}</h3>
      <span class="meta">${number(items.length)}</span>
    </div>
    <div class="section">
      ${items
        .slice(0, all ? undefined : LEFT_OUT_AT_FIRST)
        .map((one) => html`<${Item} key=${one.id} item=${one} question=${question} leftOut />`)}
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
