// Each fact that has changed, as a bar of its values over time.

import { get, getAll, path, useData } from "../../core/api.js";
import {
  DAY_MS,
  capital,
  day,
  endOf,
  isoDay,
  span,
  start,
  weekdayClock,
  words,
} from "../../core/format.js";
import { html } from "../../core/html.js";
import { linkWith } from "../../core/route.js";
import { AsOf, useAsOf } from "../../parts/as-of.js";
import { Card, SharedBadge } from "../../parts/controls.js";
import { Pager, usePage } from "../../parts/paging.js";
import { Empty, Loaded } from "../../parts/states.js";

const CHANGES_A_PAGE = 25;
const MOST_VALUES = 1000;

/** A fact with those before and after it. One without a key stands alone. */
export async function historyOf({ id, key, visibility }) {
  if (!key) return [await get(path`/facts/${id}`)];
  const facts = await getAll("/facts/history", { key, visibility });
  return facts.slice(-MOST_VALUES);
}

async function loadChanges(query) {
  const ended = await get("/records", { ...query, kinds: "fact", validity: "ended" });
  const changed = new Map(
    ended.items.map((one) => [`${one.visibility} ${one.key ?? one.id}`, one]),
  );
  const histories = await Promise.all([...changed.values()].map(historyOf));
  return { items: histories.filter((facts) => facts.length), next_cursor: ended.next_cursor };
}

export function Timeline() {
  const changes = usePage(loadChanges, {}, { name: "cursor", size: CHANGES_A_PAGE });
  const asOf = useAsOf();
  const empty = html`
    <${Empty} icon="calendar-x" title="No fact has changed yet">
      When a fact is corrected, or a new one takes its key, both appear here with their dates.
    <//>
  `;
  return html`
    <${Card}>
      <${Loaded} from=${changes} empty=${empty}>
        ${({ items }) => html`<${Chart} histories=${items} asOf=${asOf} />`}
      <//>
      <${Pager} ...${changes.data} />
    <//>
  `;
}

function Chart({ histories, asOf }) {
  const facts = histories.flat();
  // The server's clock may be ahead of the browser's.
  const now = facts.reduce(
    (latest, one) => Math.max(latest, Date.parse(one.recorded_at)),
    Date.now(),
  );
  const earliest = Math.min(now - 1, ...histories.map(([first]) => Date.parse(first.valid_from)));
  const spansDays = now - earliest > 4 * DAY_MS;
  // Over days, the axis has the slider's own ends, so that the marker lies under its handle.
  const [from, to] = spansDays
    ? [earliest - DAY_MS, now].map((time) => Date.parse(endOf(isoDay(time))))
    : [earliest, now];
  const place = (time) => Math.min(Math.max((time - from) / (to - from), 0), 1) * 100;
  const ticks = [0, 1, 2, 3].map((step) => from + ((to - from) * step) / 4);
  const at = asOf ? Date.parse(asOf) : now;
  return html`
    <div class="timeline">
      <${AsOf} earliest=${spansDays && earliest} />
      <div class="timeline-axis" aria-hidden="true">
        ${ticks.map((time) => html`<span style=${{ left: `${place(time)}%` }}>${(spansDays ? day : weekdayClock)(time)}</span>`)}
        <span>Now</span>
      </div>
      ${histories.map(
        (own) =>
          html`<${History}
            key=${own[0].id}
            facts=${own}
            at=${at}
            marker=${asOf ? place(at) : 100}
            place=${place}
          />`,
      )}
    </div>
  `;
}

function History({ facts, at, marker, place }) {
  const begins = (fact) => Date.parse(fact.valid_from);
  const ends = (fact) => (fact.invalidated_at ? Date.parse(fact.invalidated_at) : Infinity);
  const holding = facts.find((one) => begins(one) <= at && at < ends(one));
  const { key, topic, category } = facts.at(-1);
  const isNamed = key && !key.startsWith("fact."); // a correction gives a keyless fact such a key
  const name = capital(words(isNamed ? key.replace(/^profile\./, "") : (topic ?? category)));
  return html`
    <section class="timeline-row" aria-label=${name}>
      <div>
        <h3 class="eyebrow">${name} <${SharedBadge} of=${facts.at(-1)} /></h3>
        <p class="clamp ${holding ? "" : "muted"}" dir="auto">
          ${holding ? start(holding.text, 200) : "Nothing held then"}
        </p>
      </div>
      <div class="timeline-track">
        <i style=${{ left: `${marker}%` }}></i>
        ${facts.map(
          (one) => html`
            <a
              href=${linkWith({ record: one.id })}
              aria-current=${one === holding}
              title="${start(one.text, 200)} (${span(one.valid_from, one.invalidated_at)})"
              style=${{ left: `${place(begins(one))}%`, right: one.invalidated_at && `${100 - place(ends(one))}%` }}
            >
              <span>${start(one.text, 200)}</span>
            </a>
          `,
        )}
      </div>
    </section>
  `;
}
