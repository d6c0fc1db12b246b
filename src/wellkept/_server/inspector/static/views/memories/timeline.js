// Each fact that has changed, as a bar of its values over time.

import { get, path, useData } from "../../core/api.js";
import { DAY_MS, capital, day, span, start, words } from "../../core/format.js";
import { html } from "../../core/html.js";
import { linkWith, useParams } from "../../core/route.js";
import { AsOf, useAsOf } from "../../parts/as-of.js";
import { Card, SharedBadge } from "../../parts/controls.js";
import { CursorPager } from "../../parts/paging.js";
import { Empty, Loaded } from "../../parts/states.js";

const CHANGES_A_PAGE = 25;
const MOST_VALUES = 1000;

/** A fact with those before and after it. One without a key stands alone. */
export async function historyOf({ id, key, visibility }) {
  if (!key) return [await get(path`/facts/${id}`)];
  return (await get("/facts/history", { key, visibility, limit: MOST_VALUES })).items;
}

async function loadChanges(cursor) {
  const ended = await get("/records", { kinds: "fact", validity: "ended", cursor, limit: CHANGES_A_PAGE });
  const changed = new Map(ended.items.map((one) => [`${one.visibility} ${one.key ?? one.id}`, one]));
  const histories = await Promise.all([...changed.values()].map(historyOf));
  return { items: histories.filter((facts) => facts.length), next: ended.next_cursor };
}

export function Timeline() {
  const { cursor } = useParams();
  const changes = useData(() => loadChanges(cursor), [cursor]);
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
      <${CursorPager} cursor=${cursor} next=${!changes.loading && changes.data?.next} />
    <//>
  `;
}

function Chart({ histories, asOf }) {
  const now = Date.now();
  const moment = asOf ? Date.parse(asOf) : Infinity;
  const earliest = Math.min(...histories.map(([first]) => Date.parse(first.valid_from)));
  const length = Math.max(now - earliest, DAY_MS);
  // Some room after today, so that a value which has just begun can be seen.
  const [from, to] = [now - length, now + length * 0.08];
  const place = (time) => Math.min(Math.max((time - from) / (to - from), 0), 1) * 100;
  const ticks = [0, 1, 2, 3].map((step) => from + (length * step) / 4);
  return html`
    <div class="card-toolbar"><${AsOf} earliest=${earliest} /></div>
    <div class="timeline">
      <div class="timeline-axis" aria-hidden="true">
        ${length > 4 * DAY_MS &&
        ticks.map((time) => html`<span style=${{ left: `${place(time)}%` }}>${day(time)}</span>`)}
        <span style=${{ left: `${place(now)}%` }}>Today</span>
      </div>
      ${histories.map(
        (facts) => html`
          <${History}
            key=${facts[0].id}
            facts=${facts}
            moment=${moment}
            marker=${place(asOf ? moment : now)}
            place=${place}
          />
        `,
      )}
    </div>
  `;
}

function History({ facts, moment, marker, place }) {
  const begins = (fact) => Date.parse(fact.valid_from);
  const ends = (fact) => (fact.invalidated_at ? Date.parse(fact.invalidated_at) : Infinity);
  // "Now" is the later of the two clocks: the server's may be ahead of the browser's.
  const at = moment === Infinity ? Math.max(Date.now(), ...facts.map((one) => Date.parse(one.recorded_at))) : moment;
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
        ${facts.map(
          (one) => html`
            <a
              href=${linkWith({ record: one.id })}
              aria-current=${one === holding}
              title="${start(one.text, 200)} (${span(one.valid_from, one.invalidated_at)})"
              style=${{ left: `${place(begins(one))}%`, right: `${100 - place(ends(one))}%` }}
            >
              <span>${start(one.text, 200)}</span>
            </a>
          `,
        )}
        <i style=${{ left: `${marker}%` }}></i>
      </div>
    </section>
  `;
}
