// The user's own sentences that fill the core of every context.

import { mayWrite } from "../../core/access.js";
import { change, get, path, useData } from "../../core/api.js";
import { html } from "../../core/html.js";
import { linkTo, setParams, useParams } from "../../core/route.js";
import { ActionButton, Card, Day, Segments } from "../../parts/controls.js";
import { Empty, Loaded } from "../../parts/states.js";

const GROUPS = [
  ["identity", "Who the user is", "Their name, home, work and household"],
  ["constraint", "Constraints", "What matters to their health and safety"],
  ["instruction", "Standing instructions", "How they asked to be answered"],
  ["project", "Rules of this project", "What they said holds in this project alone"],
];
const LISTS = [
  ["", "Standing"],
  ["dismissed", "Dismissed"],
];

const NONE_YET = html`
  <${Empty} icon="user" title="No statements yet">
    They fill in as the user's messages are stored, from sentences such as “I live in Berlin” or
    “From now on, answer briefly”. You can also import conversations under Admin.
  <//>
`;
const NONE_DISMISSED = html`
  <${Empty} icon="eye-off" title="No dismissed statements">
    A statement that you dismiss stays out of the core until you restore it here.
  <//>
`;

export function Statements() {
  const dismissed = useParams().list === "dismissed";
  const result = useData(() => get("/statements", { dismissed }), [dismissed]);
  const empty = html`<${Card}>${dismissed ? NONE_DISMISSED : NONE_YET}<//>`;
  return html`
    <div class="toolbar">
      <${Segments}
        label="Which statements"
        value=${dismissed ? "dismissed" : ""}
        options=${LISTS}
        onChange=${(list) => setParams({ list })}
      />
      <span class="meta">The core of every context is filled from the standing ones.</span>
    </div>
    <${Loaded} from=${result} empty=${empty}>
      ${({ items }) => html`<div class="stack">${GROUPS.map((group) => card(group, items))}</div>`}
    <//>
  `;
}

function card([group, title, note], statements) {
  const rows = statements
    .filter((statement) => statement.group === group)
    .map((statement) => html`<${Statement} key=${statement.id} statement=${statement} />`);
  return (
    rows.length > 0 &&
    html`<${Card} key=${group} title=${title} note=${note}><ul class="rows">${rows}</ul><//>`
  );
}

function Statement({ statement }) {
  const { id, text, at, session, source, dismissed } = statement;
  const place = { session, message: source, private_to_project: statement.private_to_project || null };
  const [verb, icon, name, done] = dismissed
    ? ["restore", "rotate-ccw", "Restore", "Restored"]
    : ["dismiss", "eye-off", "Dismiss", "Dismissed"];
  const action = () => change("POST", path`/statements/${id}/${verb}`);
  return html`
    <li class="row">
      <div class="row-text">
        <span dir="auto">${text}</span>
        <span class="meta dotted">
          <${Day} of=${at} />
          ${
            session
              ? html`<a class="more" href=${linkTo("conversations", place)}>Open the message</a>`
              : html`<span>Said in a project</span>`
          }
        </span>
      </div>
      <div class="row-end">
        ${mayWrite() && html`<${ActionButton} icon=${icon} action=${action} done=${done}>${name}<//>`}
      </div>
    </li>
  `;
}
