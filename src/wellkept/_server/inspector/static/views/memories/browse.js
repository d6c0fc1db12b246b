// The records of all stores: the latest, or those that a search finds.

import { reachable } from "../../core/access.js";
import { ask, get, useData } from "../../core/api.js";
import { capital, start } from "../../core/format.js";
import { html } from "../../core/html.js";
import { AUDIENCES, KINDS, kindOf } from "../../core/kinds.js";
import { linkWith, setParams, useParams, useTypedParam } from "../../core/route.js";
import { day } from "../../core/time.js";
import { AsOf, useAsOf } from "../../parts/as-of.js";
import { Badge, Button, Card, Day, SearchBox, Select, SharedBadge } from "../../parts/controls.js";
import { KindIcon } from "../../parts/icon.js";
import { PagedList, usePage } from "../../parts/paging.js";
import { Score } from "../../parts/signals.js";
import { Empty, NothingMatches } from "../../parts/states.js";

const VALIDITIES = [
  ["", "Still true"],
  ["ended", "No longer true"],
  ["upcoming", "Upcoming"],
  ["any", "True or not"],
];
const MOST_UPCOMING = 3;
const PLACE = ["cursor", "offset"];
const FILTERS = ["q", "kind", "visibility", "validity", "as_of", ...PLACE];
const search = (json) => ask("/search", json);
const filterBy = (changes) => setParams({ ...changes, cursor: null, offset: null });

export function Browse() {
  const { q: query, kind, visibility, validity } = useParams();
  const [typed, setTyped] = useTypedParam("q", { resets: PLACE });
  const filters = { kinds: kind && [kind], visibility, validity, as_of: useAsOf() };
  const source = query ? search : "/records";
  const page = usePage(source, { ...filters, query }, { name: query ? "offset" : "cursor" });
  // What has yet to begin is not among what is true, and would be easy to miss.
  const ahead = { ...filters, validity: "upcoming", limit: MOST_UPCOMING };
  const looksAhead = !query && !validity && !filters.as_of;
  const upcoming = useData(() => looksAhead && get("/records", ahead), [looksAhead, kind, visibility]);
  const isReady = upcoming.data !== undefined || upcoming.error; // or it would push the rows down
  const isNarrowed = query || kind || visibility || validity || filters.as_of;
  const empty = isNarrowed
    ? html`<${NothingMatches} filters=${FILTERS}>Try other words, another date or fewer filters.<//>`
    : html`
        <${Empty} icon="brain" title="Nothing is remembered yet">
          Add a fact here, or import conversations under Admin.
        <//>
      `;
  return html`
    <div class="toolbar">
      <${SearchBox} label="Search by words or meaning" value=${typed} onChange=${setTyped} />
      <${Select}
        label="Visibility"
        value=${visibility}
        options=${[["", "Any visibility"], ...reachable("read").map((one) => [one, AUDIENCES[one]])]}
        onChange=${(one) => filterBy({ visibility: one })}
      />
      <${Select}
        label="Validity"
        value=${validity}
        options=${VALIDITIES}
        onChange=${(one) => filterBy({ validity: one })}
      />
      <${AsOf} resets=${PLACE} />
    </div>
    <${KindFilter} chosen=${kind} />
    <${Upcoming} page=${upcoming.data} />
    <${Card}>
      <${PagedList} from=${isReady ? page : {}} empty=${empty} label="Memories">
        ${(record) => html`<${Row} key=${record.id} record=${record} />`}
      <//>
    <//>
  `;
}

function Upcoming({ page }) {
  if (!page?.items?.length) return null;
  const all = html`<${Button} onClick=${() => filterBy({ validity: "upcoming" })}>Show all<//>`;
  return html`
    <${Card} title="Upcoming" note="Not true yet" actions=${page.next_cursor && all}>
      <ul class="rows">
        ${page.items.map((record) => html`<${Row} key=${record.id} record=${record} />`)}
      </ul>
    <//>
  `;
}

function KindFilter({ chosen }) {
  const { data, error } = useData(() => get("/storage"), []);
  const counts = data?.records ?? {};
  const chip = (kind, name) => html`
    <button
      type="button"
      class="chip"
      key=${name}
      aria-pressed=${kind === chosen}
      onClick=${() => filterBy({ kind })}
    >
      ${name}
    </button>
  `;
  const kinds = KINDS.filter((kind) => error || counts[kind] || kind === chosen);
  return html`
    <div class="chips scrolling" role="group" aria-label="Kind">
      ${chip(undefined, "All")} ${kinds.map((kind) => chip(kind, kindOf(kind).plural))}
    </div>
  `;
}

export const textOf = (record) =>
  record.text ||
  html`<span class="muted">A tool call, or other content that is not searched</span>`;

function Row({ record }) {
  const { id, kind, role, text, passage, place, invalidated_at: end } = record;
  return html`
    <li>
      <a class="row" href=${linkWith({ record: id })}>
        <${KindIcon} kind=${kind} />
        <span class="row-text">
          <span class="clamp" dir="auto">${textOf({ text: start(passage ?? text, 400) })}</span>
          <span class="meta dotted">
            <span>${role ? `${capital(role)} message` : kindOf(kind).name}</span>
            <${Day} of=${record.at} />
            ${place && html`<span dir="auto">${place}</span>`}
          </span>
        </span>
        <span class="row-end">
          ${record.pinned && html`<${Badge} tone="green" icon="pin">Pinned<//>`}
          ${record.validity === "upcoming" && html`<${Badge} tone="blue">From ${day(record.at)}<//>`}
          ${end && html`<${Badge} tone="amber">Until ${day(end)}<//>`}
          <${SharedBadge} of=${record} />
          ${
            record.score !== undefined &&
            html`<${Score} value=${record.score} tone=${record.relevant ? "green" : "slate"} />`
          }
        </span>
      </a>
    </li>
  `;
}
