import { mayChange, mayWrite } from "../../core/access.js";
import { path } from "../../core/api.js";
import { capital, count } from "../../core/format.js";
import { html } from "../../core/html.js";
import { day } from "../../core/time.js";
import { Badge, Card, Long, Rate, SharedBadge, toneOf } from "../../parts/controls.js";
import { Forget } from "../../parts/forget.js";
import { PagedList, usePage } from "../../parts/paging.js";
import { Empty } from "../../parts/states.js";
import { useOutcomes } from "./outcomes.js";

const TYPES = { success: "Advice", optimization: "Faster way", failure: "Warning" };

export function Patterns() {
  const empty = html`
    <${Empty} icon="sparkles" title="No patterns yet">
      Note how an approach went with <code>scope.patterns.record()</code>.
    <//>
  `;
  return html`
    <${Card} title="Patterns" note="Lessons by confidence, with recent ones ahead">
      <${PagedList} from=${usePage("/patterns")} empty=${empty}>
        ${(one) => html`<${Pattern} key=${one.id} listed=${one} />`}
      <//>
    <//>
  `;
}

function Pattern({ listed }) {
  const [pattern, buttons] = useOutcomes(listed, path`/patterns/${listed.id}/apply`);
  return html`
    <li class="row wrapping">
      <div class="row-text">
        <span class="titled">
          <b dir="auto"><${Long} text=${pattern.approach} /></b>
          <${Badge} tone=${toneOf(pattern.type)}>${TYPES[pattern.type]}<//>
          <${SharedBadge} of=${pattern} />
        </span>
        ${pattern.insight && html`<span dir="auto"><${Long} text=${pattern.insight} /></span>`}
        <span class="meta dotted">
          <span>${capital(pattern.operation)}</span>
          <span>Seen ${count(pattern.occurrences, "time")}, last on ${day(pattern.last_seen)}</span>
        </span>
      </div>
      <div class="row-end">
        <${Rate} value=${pattern.confidence} tone=${toneOf(pattern.type)} label="Confidence" />
        ${mayWrite() && buttons}
        ${mayChange(pattern) && html`<${Forget} id=${pattern.id} kind="pattern" compact />`}
      </div>
    </li>
  `;
}
