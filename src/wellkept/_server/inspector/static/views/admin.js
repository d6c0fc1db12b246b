// Admin: users, storage, jobs, and data in, out and gone.

import { mayWrite, rights, scope } from "../core/access.js";
import { change, get, path, useData } from "../core/api.js";
import { drafts } from "../core/drafts.js";
import { bytes, capital, count, number, sum, words } from "../core/format.js";
import { html } from "../core/html.js";
import { kindOf } from "../core/kinds.js";
import {
  ActionButton,
  Card,
  Checkbox,
  Field,
  Meter,
  Properties,
  Status,
} from "../parts/controls.js";
import { FormButton } from "../parts/dialog.js";
import { PageHeader } from "../parts/page.js";
import { PagedList, usePage } from "../parts/paging.js";
import { Names } from "../parts/scope-picker.js";
import { Loaded } from "../parts/states.js";
import { Export, Import } from "./admin/transfer.js";

export const Admin = () => html`
  <${PageHeader} title="Admin" about="Users, storage, jobs, and data in and out." />
  <div class="admin-columns">
    <div class="stack"><${Jobs} /><${Storage} /></div>
    <div class="stack">
      ${
        !rights().user &&
        html`
          <${Card} title="Users" note="Every view shows the one that you choose">
            <div class="card-body"><${Names} part="user" /></div>
          <//>
        `
      }
      ${mayWrite() && html`<${Import} />`}
      <${Export} />
      ${mayWrite() && html`<${Erase} />`}
      <${Key} />
    </div>
  </div>
`;

function Storage() {
  const result = useData(() => get("/storage"), []);
  function show({ records, tokens, embedder, database_bytes: size }) {
    const rows = Object.entries(records).sort((one, other) => other[1] - one[1]);
    return html`
      <dl class="figures">
        <div>
          <dt>Records</dt>
          <dd>${number(sum(Object.values(records)))}</dd>
        </div>
        <div>
          <dt>Tokens of text</dt>
          <dd>${number(tokens)}</dd>
        </div>
        ${
          size !== null &&
          html`<div>
            <dt>Whole database</dt>
            <dd>${bytes(size)}</dd>
          </div>`
        }
      </dl>
      <ul class="tallies">
        ${rows.map(([kind, total]) => {
          const { plural, tone } = kindOf(kind);
          return html`
            <li class="tally">
              <span>${plural}</span><${Meter} value=${total / rows[0][1]} tone=${tone} /><b
                >${number(total)}</b
              >
            </li>
          `;
        })}
      </ul>
      <footer class="reading">
        <span class="meta"
          >${embedder ? `Embedder: ${embedder}` : "No embedder: search is by keywords alone"}</span
        >
      </footer>
    `;
  }
  return html`
    <${Card} title="Storage" note="What the user “${scope().user}” can read"
      ><${Loaded} from=${result}>${show}<//><//
    >
  `;
}

function Jobs() {
  // With no user named, a tenant's key lists the jobs of all its users.
  const page = usePage("/jobs", { user: null }, { every: 5000, size: 10 });
  const retry = (id) => change("POST", path`/jobs/${id}/retry`, { query: { user: null } });
  return html`
    <${Card}
      title="Background jobs"
      note="Unfinished work, which runs in a process that has a chat model"
    >
      <${PagedList}
        from=${page}
        empty=${html`<p class="nothing">Nothing is waiting, and nothing has failed.</p>`}
      >
        ${(job) => html`
          <li class="row" key=${job.id}>
            <div class="row-text">
              <span class="titled"
                ><b>${capital(words(job.kind))}</b><${Status} of=${job.state}
              /></span>
              ${job.error && html`<span>${job.error}</span>`}
              <span class="meta"
                >${[job.user, count(job.attempts, "attempt")].filter(Boolean).join(" · ")}</span
              >
            </div>
            ${
              job.state === "failed" &&
              rights().write.length > 0 &&
              html`<${ActionButton}
                icon="rotate-ccw"
                action=${() => retry(job.id)}
                done="Queued again"
                >Retry<//
              >`
            }
          </li>
        `}
      <//>
    <//>
  `;
}

function Key() {
  const { name, id, tenant, user, read, write, moderate } = rights();
  const rows = [
    ["Name", name ?? id],
    ["Reaches", user ? `${user}, in the tenant ${tenant}` : `Every user of the tenant ${tenant}`],
    ["Reads", capital(read.join(", ")) || "Nothing"],
    ["Writes", capital(write.join(", ")) || "Nothing"],
    ["Moderates", moderate && "May change what others have shared"],
  ];
  return html`<${Card} title="This key"
    ><div class="card-body"><${Properties} rows=${rows} /></div
  ><//>`;
}

function Erase() {
  const { user } = scope();
  async function erase({ name, keep }) {
    if (name !== user) throw new Error(`That is not “${user}”. Nothing was erased.`);
    const json = { keep_shared: Boolean(keep) };
    const counts = await change("POST", "/erase", { query: { user }, json });
    drafts.clear();
    return counts;
  }
  const form = html`
    <${FormButton}
      button=${{ icon: "trash", look: "wary" }}
      text="Erase…"
      title="Erase all of ${user}?"
      submit="Erase for good"
      danger
      action=${erase}
      done=${(counts) => `Erased ${count(sum(Object.values(counts)), "record")}`}
    >
      <p>
        Every conversation, fact, file and goal of this user is deleted, in every project and agent.
        This cannot be undone, so export first if in doubt.
      </p>
      <${Field} label="Type “${user}” to confirm" name="name" required />
      <${Checkbox} name="keep">Keep what they shared with others, without their name<//>
    <//>
  `;
  return html`<${Card} title="Erase" note="Delete all of ${user}, for good" actions=${form} />`;
}
