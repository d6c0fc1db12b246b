// A file in, after a dry run that changes nothing, and a file out.

import { scope } from "../../core/access.js";
import { call, refresh } from "../../core/api.js";
import { bytes, capital, count, number, sum } from "../../core/format.js";
import { html, useState } from "../../core/html.js";
import { kindOf } from "../../core/kinds.js";
import {
  ActionButton,
  Button,
  Card,
  Checkbox,
  Field,
  Properties,
  Rate,
} from "../../parts/controls.js";
import { saveFile } from "../../parts/save-file.js";
import { Icon } from "../../parts/icon.js";
import { Problem } from "../../parts/states.js";

const MOST_PROBLEMS = 5;
const MOST_GONE = 20;
const STOPPED = "Stopped. What was imported is kept, and importing the file again goes on from there.";
const ASKS_FOR_AN_OPTION = /account|month first|encoding/i;

/** Resolves to the report. Until then `onProgress` is told the share that is done. */
async function upload(file, options, signal, onProgress) {
  const query = { name: file.name, ...options, all_shared: true, progress: true };
  const response = await call("POST", "/import", { query, body: file, signal });
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  const next = async () => (await reader.read().catch(() => ({}))).value;
  let [unfinished, last] = ["", {}];
  for (let text; (text = await next());) {
    const lines = (unfinished + text).split("\n");
    unfinished = lines.pop();
    if (lines.length) last = JSON.parse(lines.at(-1));
    if ("progress" in last) onProgress(last.progress);
  }
  if (last.report) return last.report;
  throw new Error(last.error?.message ?? "The connection broke. Import the file again to go on.");
}

export function Import() {
  const [{ file, options, busy, report, error }, setState] = useState({});

  async function send(file, options, dry_run) {
    const stopper = new AbortController();
    const show = (done) => setState({ file, options, busy: { done, dry_run, stopper } });
    show(0);
    try {
      const report = await upload(file, { ...options, dry_run }, stopper.signal, show);
      setState({ file, options, report });
    } catch (error) {
      if (!stopper.signal.aborted) setState({ file, options, error });
      else setState(dry_run ? {} : { file, options, error: new Error(STOPPED) });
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
  const choice = (name, text) => html`
    <${Checkbox}
      checked=${Boolean(options[name])}
      onChange=${({ target }) => send(file, { ...options, [name]: target.checked }, true)}
    >
      ${text}
    <//>
  `;

  const changes =
    report && sum([report.added, report.updated, report.deleted].flatMap(Object.values));
  const remarks = error?.message ?? (report?.dry_run ? Object.keys(report.repaired).join() : "");
  const isSet = report?.dry_run && (options.account || options.date_order || options.encoding);
  const needsOptions = ASKS_FOR_AN_OPTION.test(remarks) || isSet;
  return html`
    <${Card}
      title="Import"
      note="Into the memory of the user “${scope().user}”. Importing again adds only what is new"
    >
      <div class="card-body">
        <label class="drop">
          <input type="file" aria-label="File to import" disabled=${!!busy} onChange=${onChosen} />
          <${Icon} name="upload" />
          <b>${file ? file.name : "Choose a file, or drop one here"}</b>
          <span class="meta">
            ${file ? bytes(file.size) : "An export of chats or memories, a document or a zip"}
          </span>
        </label>
        ${busy && html`<${Progress} ...${busy} />`} ${error && html`<${Problem}>${error.message}<//>`}
        ${needsOptions && html`<${Options} options=${options} onSubmit=${onOptions} />`}
        ${
          report?.dry_run &&
          html`<${Speakers} speakers=${report.speakers} me=${options.me} onChange=${onSpeaker} />`
        }
        ${report && html`<${Report} report=${report} changes=${changes} />`}
        ${report?.dry_run && report.gone.length > 0 && choice("prune", "Delete the files that are gone")}
        ${
          report?.dry_run &&
          (report.forgotten > 0 || options.restore_forgotten) &&
          choice("restore_forgotten", "Bring back the forgotten messages")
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

const Progress = ({ done, dry_run, stopper }) => html`
  <div class="actions" aria-busy="true">
    <span>${dry_run ? "Reading" : "Importing"}</span>
    <span class="grow"><${Rate} value=${done} label="Progress of the import" /></span>
    <${Button} onClick=${() => stopper.abort()}>Stop<//>
  </div>
`;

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
  <details open>
    <summary class="more">Account, date order and encoding</summary>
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
      .filter(([, n]) => n > 0)
      .map(([kind, n]) => count(n, kindOf(kind).name, kindOf(kind).plural).toLowerCase())
      .join(", ");
  const reasons = (counts) =>
    Object.keys(counts).length > 0 &&
    Object.entries(counts).map(([reason, n]) => html`<div>${capital(reason)} (${number(n)})</div>`);
  const here = { ...report.unchanged, message: report.unchanged.message - report.forgotten };
  const unlisted = report.gone.length - MOST_GONE;
  const more = unlisted > 0 ? ` and ${number(unlisted)} more` : "";
  const rows = [
    ["Read as", Object.keys(report.formats).join(", ")],
    [report.dry_run ? "Would add" : "Added", kinds(report.added)],
    [report.dry_run ? "Would update" : "Updated", kinds(report.updated)],
    [report.dry_run ? "Would delete" : "Deleted", kinds(report.deleted)],
    ["Gone from this zip", report.gone.slice(0, MOST_GONE).join(", ") + more],
    ["Already here", kinds(here)],
    ["Forgotten earlier", kinds({ message: report.forgotten })],
    ["Skipped", reasons(report.skipped)],
    ["Repaired", reasons(report.repaired)],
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
  saveFile(await response.blob(), name);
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
