// Each fact that has changed, as a bar of its values over time.

import { get, getAll, path, useData } from "../../core/api.js";
import { capital, start, words } from "../../core/format.js";
import { html } from "../../core/html.js";
import { linkWith } from "../../core/route.js";
import { DAY_MS, day, endOf, isoDay, span, weekdayClock } from "../../core/time.js";
import { AsOf, useAsOf } from "../../parts/as-of.js";
import { Card, SharedBadge } from "../../parts/controls.js";
import { Pager, usePage } from "../../parts/paging.js";
import { Empty, Loaded } from "../../parts/states.js";

const CHANGES_A_PAGE = 25;
const MOST_VALUES = 1000;
const NARROW = 15; // percent of the axis, in which a bar has no room for its text
const MOST_LANES = 6;

/** A fact with those before and after it. One without a key stands alone. */
export async function historyOf({ id, key, visibility }) {
  if (!key) return [await get(path`/facts/${id}`)];
  const facts = await getAll("/facts/history", { key, visibility });
  return facts.slice(-MOST_VALUES);
}

async function loadChanges(query) {
  const facts = (validity) => get("/records", { ...query, kinds: "fact", validity });
  const [upcoming, ended] = await Promise.all([!query.cursor && facts("upcoming"), facts("ended")]);
  const changed = new Map(
    [...(upcoming.items ?? []), ...ended.items].map((fact) => [
      `${fact.visibility} ${fact.key ?? fact.id}`,
      fact,
    ]),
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
            now=${now}
            marker=${asOf ? place(at) : 100}
            place=${place}
          />`,
      )}
    </div>
  `;
}

/** A history's key or topic, or else what it was first about. */
function titleOf(facts) {
  const { key, topic } = facts.at(-1);
  const isNamed = key && !key.startsWith("fact."); // a correction gives a keyless fact such a key
  if (isNamed) return capital(words(key.replace(/^profile\./, "")));
  return topic ?? `${facts.length > 1 ? "Was " : ""}“${start(facts[0].text, 40)}”`;
}

function History({ facts, at, now, marker, place }) {
  const begins = (fact) => Date.parse(fact.valid_from);
  const ends = (fact) => (fact.invalidated_at ? Date.parse(fact.invalidated_at) : Infinity);
  const holding = facts.find((fact) => begins(fact) <= at && at < ends(fact));
  const name = titleOf(facts);
  // A bar that its neighbours would hide gets a lane of its own, with its text beside it.
  const narrow = facts.filter((fact) => place(ends(fact)) - place(begins(fact)) < NARROW);
  const apart = narrow.slice(-MOST_LANES);
  const lanes = [facts.filter((fact) => !apart.includes(fact)), ...apart.map((fact) => [fact])];
  function bar(fact) {
    const [left, neverHeld] = [place(begins(fact)), fact.valid_from === fact.invalidated_at];
    const isUpcoming = begins(fact) > now && !neverHeld;
    const note = neverHeld ? "Never held: " : isUpcoming && `From ${day(fact.valid_from)}: `;
    const side = apart.includes(fact) && (left > 50 ? "text-before" : "text-after");
    const right = fact.invalidated_at && !isUpcoming ? `${100 - place(ends(fact))}%` : null;
    return html`
      <a
        class="${side || ""} ${isUpcoming ? "upcoming" : ""}"
        href=${linkWith({ record: fact.id })}
        aria-current=${fact === holding}
        title="${start(fact.text, 200)} (${span(fact.valid_from, fact.invalidated_at)})"
        style=${{ left: `${left}%`, right, "--room": `${Math.max(left, 100 - NARROW - left)}cqw` }}
      >
        <span>${note}${start(fact.text, 200)}</span>
      </a>
    `;
  }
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
        ${lanes.map((lane) => lane.length > 0 && html`<div>${lane.map(bar)}</div>`)}
      </div>
    </section>
  `;
}
