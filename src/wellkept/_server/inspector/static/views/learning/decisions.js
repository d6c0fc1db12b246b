import { mayChange, mayWrite } from "../../core/access.js";
import { change, path } from "../../core/api.js";
import { percent } from "../../core/format.js";
import { html } from "../../core/html.js";
import {
  Badge,
  Card,
  Day,
  Field,
  Long,
  Properties,
  SharedBadge,
  Status,
} from "../../parts/controls.js";
import { FormButton } from "../../parts/dialog.js";
import { Forget } from "../../parts/forget.js";
import { PagedList, usePage } from "../../parts/paging.js";
import { Empty } from "../../parts/states.js";

const brief = (text) => text && html`<${Long} text=${text} />`;

export function Decisions() {
  const empty = html`
    <${Empty} icon="signpost" title="No decisions logged">
      A model logs one with <code>log_decision</code>, and later what came of it.
    <//>
  `;
  return html`
    <${Card} title="Decisions" note="What was chosen, why, and what came of it">
      <${PagedList} from=${usePage("/decisions")} empty=${empty}>
        ${(one) => html`<${Decision} key=${one.id} decision=${one} />`}
      <//>
    <//>
  `;
}

function Decision({ decision }) {
  const { id, outcomes, confidence, visibility } = decision;
  const outcome = (one) => html`
    <li key=${one.id} class="titled">
      <span dir="auto">${brief(one.text)}</span>
      ${one.result && html`<${Status} of=${one.result} />`}
      <span class="meta dotted">
        ${visibility !== "user" && html`<span>By ${one.author ?? "someone unnamed"}</span>`}
        <${Day} of=${one.recorded_at} />
      </span>
      ${
        mayChange({ visibility, author: one.author }) &&
        html`<${Forget} id=${one.id} kind="decision_outcome" compact />`
      }
    </li>
  `;
  const rows = [
    ["Why", brief(decision.reasoning)],
    ["Rather than", brief(decision.alternatives.join("; "))],
    ["Situation", brief(decision.context)],
    [
      "Outcome",
      outcomes.length
        ? html`<ul class="plain-list">
            ${outcomes.map(outcome)}
          </ul>`
        : html`<${Badge}>Not known yet<//>`,
    ],
  ];
  return html`
    <li class="row wrapping top">
      <div class="row-text spaced">
        <span class="titled">
          <b dir="auto">${brief(decision.decision)}</b>
          <span class="meta dotted">
            <${Day} of=${decision.recorded_at} />
            ${confidence !== null && html`<span>${percent(confidence)} sure</span>`}
          </span>
          <${SharedBadge} of=${decision} />
        </span>
        <${Properties} rows=${rows} />
      </div>
      <div class="row-end">
        ${mayWrite(decision.visibility) && html`<${AddOutcome} id=${id} />`}
        ${mayChange(decision) && html`<${Forget} id=${id} kind="decision" compact />`}
      </div>
    </li>
  `;
}

const addOutcome = (id, { outcome, result }) =>
  change("POST", path`/decisions/${id}/outcomes`, { json: { outcome, result: result || null } });

const AddOutcome = ({ id }) => html`
  <${FormButton}
    button=${{ icon: "plus" }}
    text="Add outcome"
    title="What came of it?"
    submit="Save"
    draft=${id}
    action=${(values) => addOutcome(id, values)}
    done="Outcome added"
  >
    <${Field} as="textarea" label="Outcome" name="outcome" rows="3" required />
    <${Field} as="select" label="Result" name="result">
      <option value="">Not rated</option>
      <option value="success">Success</option>
      <option value="partial">Partial</option>
      <option value="failure">Failure</option>
    <//>
  <//>
`;
