import { mayChange, mayWrite } from "../../core/access.js";
import { path } from "../../core/api.js";
import { capital, count } from "../../core/format.js";
import { html } from "../../core/html.js";
import { day } from "../../core/time.js";
import { Card, Long, Rate, SharedBadge } from "../../parts/controls.js";
import { Forget } from "../../parts/forget.js";
import { Icon } from "../../parts/icon.js";
import { PagedList, usePage } from "../../parts/paging.js";
import { Empty } from "../../parts/states.js";
import { useOutcomes } from "./outcomes.js";
import { toneOfRate } from "./tools.js";

export function Procedures() {
  const empty = html`
    <${Empty} icon="list-ordered" title="No procedures yet">
      They are learned from runs in which several tool calls worked.
    <//>
  `;
  return html`
    <${Card} title="Procedures" note="Chains of tool calls, and how often they work">
      <${PagedList} from=${usePage("/procedures")} empty=${empty}>
        ${(one) => html`<${Procedure} key=${one.id} listed=${one} />`}
      <//>
    <//>
  `;
}

function Procedure({ listed }) {
  const [procedure, buttons] = useOutcomes(listed, path`/procedures/${listed.id}/outcomes`);
  const { id, trigger, steps, score } = procedure;
  const step = ({ tool, arguments: names, repeats }, place) => html`
    <li>
      ${place > 0 && html`<${Icon} name="arrow-right" />`}
      <code
        >${tool}${names.length > 0 && html`<span class="muted">(${names.join(", ")})</span>`}${repeats && " × n"}</code
      >
    </li>
  `;
  return html`
    <li class="row wrapping">
      <div class="row-text spaced">
        <span class="titled">
          <b dir="auto"><${Long} text=${capital(trigger || "Someone else's request")} most=${300} /></b>
          <${SharedBadge} of=${procedure} />
        </span>
        <ol class="chain">
          ${steps.map(step)}
        </ol>
        <span class="meta">${count(score.count, "run")}, last on ${day(procedure.last_seen)}</span>
      </div>
      <div class="row-end">
        <${Rate} value=${score.mean} tone=${toneOfRate(score.mean)} label="Success" />
        ${mayWrite() && buttons}
        ${mayChange(procedure) && html`<${Forget} id=${id} kind="procedure" compact />`}
      </div>
    </li>
  `;
}
