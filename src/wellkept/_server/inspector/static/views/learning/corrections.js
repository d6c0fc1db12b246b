import { mayChange } from "../../core/access.js";
import { get, useData } from "../../core/api.js";
import { inline, number } from "../../core/format.js";
import { html } from "../../core/html.js";
import { linkWith, useParams } from "../../core/route.js";
import { Badge, Card, Day, Long, Meter, SharedBadge } from "../../parts/controls.js";
import { Forget } from "../../parts/forget.js";
import { Icon } from "../../parts/icon.js";
import { PagedList, usePage } from "../../parts/paging.js";
import { Empty, Loaded, NothingMatches } from "../../parts/states.js";

const MOST_FIELDS = 30;
const brief = (value) => html`<${Long} text=${inline(value)} most=${300} />`;

export function Corrections() {
  const { field } = useParams();
  const counts = useData(() => get("/corrections/counts", { limit: MOST_FIELDS }), []);
  const empty = field
    ? html`<${NothingMatches} filters=${["field"]} />`
    : html`
        <${Empty} icon="replace" title="No corrections here">
          Those made for an agent are shown once you choose that agent, beside the user's name.
        <//>
      `;
  const list = html`
    <${Card} title=${field ? `Corrections of ${field}` : "All corrections"}>
      <${PagedList} from=${usePage("/corrections", { field })} empty=${empty}>
        ${(one) => html`<${Correction} key=${one.id} correction=${one} />`}
      <//>
    <//>
  `;
  if (counts.data && !Object.keys(counts.data).length) return list;
  return html`
    <div class="beside">
      <${Card} title="By field">
        <${Loaded} from=${counts}
          >${(data) => html`<${Fields} counts=${data} chosen=${field} />`}<//
        >
      <//>
      ${list}
    </div>
  `;
}

function Fields({ counts, chosen }) {
  const rows = Object.entries(counts).sort((one, other) => other[1] - one[1]);
  return html`
    <ul class="rows unruled">
      ${rows.map(
        ([field, total]) => html`
          <li key=${field}>
            <a
              class="row compact tally"
              href=${linkWith({ field: field === chosen ? null : field, offset: null })}
              aria-current=${field === chosen}
            >
              <span>${field}</span><${Meter} value=${total / rows[0][1]} tone="blue" /><b
                >${number(total)}</b
              >
            </a>
          </li>
        `,
      )}
    </ul>
  `;
}

const Correction = ({ correction }) => html`
  <li class="row">
    <div class="row-text spaced">
      <span class="titled">
        <${Badge}>${correction.field}<//>
        <del>${brief(correction.original)}</del><${Icon} name="arrow-right" /><ins
          >${brief(correction.corrected)}</ins
        >
        <${SharedBadge} of=${correction} />
      </span>
      ${correction.reason && html`<span dir="auto">${brief(correction.reason)}</span>`}
      <span class="meta dotted">
        ${correction.input !== null && html`<span>On “${brief(correction.input)}”</span>`}
        ${correction.entity_key && html`<span>${correction.entity_key}</span>`}
        <span>By a ${correction.origin}</span>
        <${Day} of=${correction.recorded_at} />
      </span>
    </div>
    ${mayChange(correction) && html`<${Forget} id=${correction.id} kind="correction" compact />`}
  </li>
`;
