// One record, in a panel over any view: where it came from, its history, and ways to fix it.

import { mayChange } from "../core/access.js";
import { change, get, orNone, path, useData } from "../core/api.js";
import { capital, pairs, percent, start } from "../core/format.js";
import { html } from "../core/html.js";
import { AUDIENCES, kindOf, linkToView } from "../core/kinds.js";
import { closeRecord, linkTo, linkWith, setParams } from "../core/route.js";
import { day, moment, span } from "../core/time.js";
import { ActionButton, Badge, Button, Day, Field, Long, Properties } from "../parts/controls.js";
import { Dialog, FormButton } from "../parts/dialog.js";
import { Forget } from "../parts/forget.js";
import { Icon, KindIcon } from "../parts/icon.js";
import { Loaded } from "../parts/states.js";
import { textOf } from "./memories/browse.js";
import { historyOf } from "./memories/timeline.js";

const SHOWN_CHARS = 20_000;

async function load(id) {
  const record = await get(path`/records/${id}`);
  const [related, fact, history, edge] = await Promise.all([
    get(path`/records/${id}/related`, { limit: 5 }),
    record.kind === "fact" && get(path`/facts/${id}`),
    record.key ? historyOf(record) : [],
    record.kind === "edge" && get(path`/graph/edges/${id}`),
  ]);
  const source = fact?.source && (await get(path`/messages/${fact.source}`).catch(unlessGone));
  return { record, related: related.items, fact, history, edge, source };
}

/** A source may have expired, or lie where this key cannot read. */
function unlessGone(error) {
  if (error.code !== "not_found") orNone(error);
}

export function Record({ id }) {
  const result = useData(() => load(id), [id]);
  const kind = result.data?.record.kind;
  return html`
    <${Dialog} label="Memory" look="drawer" lightDismiss onClose=${closeRecord}>
      <div class="drawer-body">
        <header>
          ${kind && html`<${KindIcon} kind=${kind} />`}
          <h2>${kind ? kindOf(kind).name : "Memory"}</h2>
          <${Button} look="quiet" icon="x" label="Close" onClick=${closeRecord} />
        </header>
        <${Loaded} from=${result}
          >${(data) => html`<${Details} key=${data.record.id} ...${data} />`}<//
        >
      </div>
    <//>
  `;
}

function Details({ record, related, fact, history, edge, source }) {
  const home = edge ? linkTo("graph", { entity: edge.source_id }) : linkToView(record);
  const rows = [
    [
      record.role ? "Said" : "Holds",
      record.role ? moment(record.at) : span(record.at, record.invalidated_at),
    ],
    ["Said by", record.role && capital(record.role)],
    ["Recorded", moment(record.recorded_at)],
    ["Expires", fact?.expires_at && moment(fact.expires_at)],
    ["Visible to", AUDIENCES[record.visibility]],
    ["Written by", record.visibility !== "user" && record.author],
    ["Key", record.key && html`<code>${record.key}</code>`],
    ["Category", fact?.category],
    ["Topic", fact?.topic],
    ["Importance", fact && percent(fact.importance)],
    ["Metadata", (fact || edge) && pairs(fact?.metadata ?? edge.properties)],
    ["Id", html`<code>${record.id}</code>`],
  ];
  return html`
    <div class="record-lead">
      <p class="record-text ${record.text.length < 160 ? "brief" : ""}" dir="auto">
        ${record.text ? html`<${Long} text=${record.text} most=${SHOWN_CHARS} />` : textOf(record)}
      </p>
      ${record.pinned && html`<${Badge} tone="green" icon="pin">Pinned<//>`}
      <${Validity} record=${record} />
    </div>
    <div class="actions">
      ${home && html`<${Button} icon="arrow-up-right" href=${home}>Show in its view<//>`}
      ${mayChange(record) && html`<${Fixes} record=${record} />`}
    </div>
    ${source && html`<${Source} message=${source} />`}
    ${history.length > 1 && html`<${History} facts=${history} current=${record.id} />`}
    ${
      related.length > 0 &&
      html`
        <section>
          <h3 class="eyebrow">Related</h3>
          <ul class="plain-list">
            ${related.map((one) => html`<li><a href=${linkWith({ record: one.id })}>${start(one.text, 200)}</a></li>`)}
          </ul>
        </section>
      `
    }
    <section>
      <h3 class="eyebrow">Details</h3>
      <${Properties} rows=${rows} />
    </section>
  `;
}

function Validity({ record: { validity, role, at, invalidated_at: end } }) {
  if (validity === "ended") return html`<${Badge} tone="amber">No longer true<//>`;
  if (validity === "upcoming" && !role) {
    return html`<${Badge} tone="blue">Upcoming, from ${day(at)}<//>`;
  }
  return end && html`<${Badge} tone="green">Current, until ${day(end)}<//>`;
}

const linkToMessage = ({ id, session, private_to_project: kept }) =>
  linkTo("conversations", { session, message: id, private_to_project: kept || null });

const Source = ({ message }) => html`
  <section>
    <h3 class="eyebrow">Came from</h3>
    <figure class="quote">
      <blockquote dir="auto">${start(message.text, 1000)}</blockquote>
      <figcaption>
        <span class="meta dotted"
          ><span>${capital(message.role)}</span><${Day} of=${message.at}
        /></span>
        ${
          message.session &&
          html`<a class="more" href=${linkToMessage(message)}>
            Open the conversation<${Icon} name="arrow-right" />
          </a>`
        }
      </figcaption>
    </figure>
  </section>
`;

const History = ({ facts, current }) => html`
  <section>
    <h3 class="eyebrow">History</h3>
    <ol class="history">
      ${facts.toReversed().map(
        (one) => html`
          <li aria-current=${one.id === current}>
            <a href=${linkWith({ record: one.id })} dir="auto">${start(one.text, 200)}</a>
            <span class="meta">${span(one.valid_from, one.invalidated_at)}</span>
          </li>
        `,
      )}
    </ol>
  </section>
`;

function Fixes({ record }) {
  const { id, kind, pinned } = record;
  const isOpen = kind === "fact" && record.validity !== "ended";
  return html`
    ${isOpen && html`<${Correct} record=${record} />`}
    ${
      isOpen &&
      record.visibility === "user" &&
      html`
        <${ActionButton}
          icon=${pinned ? "pin-off" : "pin"}
          action=${() => change("PATCH", path`/facts/${id}`, { json: { pinned: !pinned } })}
          done=${pinned ? "Unpinned" : "Pinned"}
        >
          ${pinned ? "Unpin" : "Pin"}
        <//>
      `
    }
    ${
      record.validity === "holding" &&
      kindOf(kind).retract_path &&
      html`
        <${FormButton}
          button=${{ icon: "calendar-x" }}
          text="Retire"
          title="Is this no longer true?"
          submit="Retire"
          action=${() => change("POST", kindOf(kind).retract_path.replace("{id}", path`${id}`))}
          done="Retired"
        >
          <p>From now on it is not recalled. It stays in the history, with its dates.</p>
        <//>
      `
    }
    <${Forget} id=${id} kind=${kind} then=${closeRecord} />
  `;
}

/** Afterwards it `opens` the corrected fact. */
export function Correct({ record, opens = true }) {
  async function correct(json) {
    const fact = await change("POST", path`/facts/${record.id}/correct`, { json });
    if (opens) setParams({ record: fact.id });
    return fact;
  }
  return html`
    <${FormButton}
      button=${{ icon: "pencil" }}
      text="Correct"
      title="Correct this fact"
      submit="Save"
      action=${correct}
      draft=${record.id}
      done=${(fact) => (fact.id === record.id ? "Nothing was changed" : "Corrected")}
    >
      <${Field}
        as="textarea"
        label="What is true"
        name="text"
        rows="3"
        defaultValue=${record.text}
        hint="The old wording stays in the history."
        required
      />
    <//>
  `;
}
