// The records of all stores: the latest, or those that a search finds.

import { reachable } from "../../core/access.js";
import { ask, get, useData } from "../../core/api.js";
import { capital, day, start } from "../../core/format.js";
import { html } from "../../core/html.js";
import { AUDIENCES, KINDS, kindOf } from "../../core/kinds.js";
import { linkWith, setParams, useParams, useTypedParam } from "../../core/route.js";
import { AsOf, useAsOf } from "../../parts/as-of.js";
import { Badge, Card, Day, SearchBox, Select, SharedBadge } from "../../parts/controls.js";
import { KindIcon } from "../../parts/icon.js";
import { PagedList, usePage } from "../../parts/paging.js";
import { Score } from "../../parts/signals.js";
import { Empty, NothingMatches } from "../../parts/states.js";

const VALIDITIES = [
  ["", "Still true"],
  ["ended", "No longer true"],
  ["any", "True or not"],
];
const PLACE = ["cursor", "offset"];
const FILTERS = ["q", "kind", "visibility", "validity", "as_of", ...PLACE];
const search = (json) => ask("/search", json);
const filterBy = (changes) => setParams({ ...changes, cursor: null, offset: null });

export function Browse() {
  const { q: query, kind, visibility, validity } = useParams();
  const [typed, setTyped] = useTypedParam("q", { resets: PLACE });
  const filters = { kinds: kind && [kind], visibility, as_of: useAsOf() };
  const page = usePage(
    query ? search : "/records",
    query ? { ...filters, query } : { ...filters, validity },
    { name: query ? "offset" : "cursor" },
  );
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
      ${
        !query &&
        html`<${Select}
          label="Validity"
          value=${validity}
          options=${VALIDITIES}
          onChange=${(one) => filterBy({ validity: one })}
        />`
      }
      <${AsOf} resets=${PLACE} />
    </div>
    <${KindFilter} chosen=${kind} />
    <${Card}>
      <${PagedList} from=${page} empty=${empty} label="Memories">
        ${(record) => html`<${Row} key=${record.id} record=${record} />`}
      <//>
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
