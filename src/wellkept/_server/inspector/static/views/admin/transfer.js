// A file in, after a dry run that changes nothing, and a file out.

import { scope } from "../../core/access.js";
import { call, change, refresh } from "../../core/api.js";
import { bytes, capital, count, number, sum } from "../../core/format.js";
import { html, useState } from "../../core/html.js";
import { kindOf } from "../../core/kinds.js";
import { ActionButton, Button, Card, Checkbox, Field, Properties } from "../../parts/controls.js";
import { Icon } from "../../parts/icon.js";
import { Problem, Skeleton } from "../../parts/states.js";

const MOST_PROBLEMS = 5;
const MOST_GONE = 20;

export function Import() {
  const [{ file, options, busy, report, error }, setState] = useState({});

  async function send(file, options, dry_run) {
    setState({ file, options, busy: true });
    try {
      const query = { name: file.name, ...options, dry_run, all_shared: true };
      setState({ file, options, report: await change("POST", "/import", { query, body: file }) });
    } catch (error) {
      setState({ file, options, error });
    }
    if (!dry_run) refresh();
  }
  function onChosen({ target }) {
    if (target.files.length) send(target.files[0], {}, true);
    target.value = "";
  }
  function onOptions(event) {
    event.preventDefault();
    send(file, { ...options, ...Object.fromEntries(new FormData(event.target)) }, true);
  }
  const onSpeaker = ({ target }) => send(file, { ...options, me: target.value }, true);
  const onPrune = ({ target }) => send(file, { ...options, prune: target.checked }, true);

  const changes =
    report && sum([report.added, report.updated, report.deleted].flatMap(Object.values));
  const isGuess = report?.dry_run && Object.keys(report.repaired).join().includes("--encoding");
  const needsOptions = error?.status === 422 || isGuess;
  return html`
    <${Card}
      title="Import"
      note="Into the memory of ${scope().user}. Importing again adds only what is new"
    >
      <div class="card-body">
        <label class="drop">
          <input type="file" aria-label="File to import" disabled=${busy} onChange=${onChosen} />
          <${Icon} name="upload" />
          <b>${file ? file.name : "Choose a file, or drop one here"}</b>
          <span class="meta">
            ${file ? bytes(file.size) : "An export of chats or memories, a document or a zip"}
          </span>
        </label>
        ${busy && html`<${Skeleton} />`} ${error && html`<${Problem}>${error.message}<//>`}
        ${needsOptions && html`<${Options} options=${options} onSubmit=${onOptions} />`}
        ${
          report?.dry_run &&
          html`<${Speakers} speakers=${report.speakers} me=${options.me} onChange=${onSpeaker} />`
        }
        ${report && html`<${Report} report=${report} changes=${changes} />`}
        ${
          report?.dry_run &&
          report.gone.length > 0 &&
          html`
            <${Checkbox} checked=${Boolean(options.prune)} onChange=${onPrune}>
              Delete the files that are gone
            <//>
          `
        }
        ${
          report?.dry_run &&
          changes > 0 &&
          html`
            <div class="actions">
              <${Button} look="primary" onClick=${() => send(file, options, false)}>Import<//>
              <${Button} onClick=${() => setState({})}>Cancel<//>
            </div>
          `
        }
      </div>
    <//>
  `;
}

/** In a chat between people, only the user's own words say something about the user. */
function Speakers({ speakers, me, onChange }) {
  const names = Object.keys(speakers).sort((a, b) => speakers[b] - speakers[a]);
  if (!names.length) return null;
  const option = (name) =>
    html`<option value=${name}>${name} (${count(speakers[name], "message")})</option>`;
  return html`
    <${Field} as="select" label="Which speaker are you?" value=${me ?? ""} onChange=${onChange}>
      <option value="">None of them</option>
      ${names.map(option)}
    <//>
  `;
}

/** What some files cannot be read without. */
const Options = ({ options, onSubmit }) => html`
  <details>
    <summary class="more">If it asks for an account, a date order or an encoding</summary>
    <form class="field-pair" onSubmit=${onSubmit}>
      <${Field} label="Account" name="account" defaultValue=${options.account} />
      <${Field} as="select" label="Date order" name="date_order" value=${options.date_order ?? ""}>
        <option value="">Not needed</option>
        <option value="dmy">Day first</option>
        <option value="mdy">Month first</option>
        <option value="ymd">Year first</option>
      <//>
      <${Field} label="Encoding" name="encoding" defaultValue=${options.encoding} />
      <div><${Button} type="submit">Read it again<//></div>
    </form>
  </details>
`;

function Report({ report, changes }) {
  const kinds = (counts) =>
    Object.entries(counts)
      .map(([kind, n]) => count(n, kindOf(kind).name, kindOf(kind).plural).toLowerCase())
      .join(", ");
  const reasons = (counts) =>
    Object.entries(counts)
      .map(([reason, n]) => `${reason} (${number(n)})`)
      .join(", ");
  const unlisted = report.gone.length - MOST_GONE;
  const more = unlisted > 0 ? ` and ${number(unlisted)} more` : "";
  const rows = [
    ["Read as", Object.keys(report.formats).join(", ")],
    [report.dry_run ? "Would add" : "Added", kinds(report.added)],
    [report.dry_run ? "Would update" : "Updated", kinds(report.updated)],
    [report.dry_run ? "Would delete" : "Deleted", kinds(report.deleted)],
    ["Gone from this zip", report.gone.slice(0, MOST_GONE).join(", ") + more],
    ["Already here", kinds(report.unchanged)],
    ["Skipped", capital(reasons(report.skipped))],
    ["Repaired", capital(reasons(report.repaired))],
    ["Unreadable", report.broken > 0 && count(report.broken, "part")],
  ];
  const heading = !changes
    ? "Nothing new in this file"
    : report.dry_run
      ? "Ready to import"
      : "Imported";
  return html`
    <section role="status">
      <h3 class="eyebrow">${heading}</h3>
      <${Properties} rows=${rows} />
    </section>
    ${report.problems
      .slice(0, MOST_PROBLEMS)
      .map(({ file, place, reason }) => html`<${Problem}>${file}${place && `, ${place}`}: ${reason}<//>`)}
  `;
}

async function download(format, extension) {
  const name = `wellkept-${scope().user}.${extension}`;
  const response = await call("GET", "/export", { query: { format } });
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export function Export() {
  const button = (format, extension, text) => html`
    <${ActionButton} icon="download" reads action=${() => download(format, extension)}>${text}<//>
  `;
  return html`
    <${Card}
      title="Export"
      note="To import again, or to read"
      actions=${html`${button("jsonl", "jsonl", "JSON Lines")}${button("markdown", "md", "Markdown")}`}
    />
  `;
}
