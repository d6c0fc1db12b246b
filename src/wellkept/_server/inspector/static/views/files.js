// The files of Claude's memory tool, with their versions.

import { mayChange, mayWrite } from "../core/access.js";
import { change, get, path, useData } from "../core/api.js";
import { bytes, count, moment } from "../core/format.js";
import { html, useMemo } from "../core/html.js";
import { countFrom, linkWith, setParams, useParams } from "../core/route.js";
import { ActionButton, Card, Day, Field, Segments, Select, SharedBadge } from "../parts/controls.js";
import { FormButton } from "../parts/dialog.js";
import { KindIcon } from "../parts/icon.js";
import { PageHeader, Split } from "../parts/page.js";
import { PagedList, usePage } from "../parts/paging.js";
import { Empty, Loaded } from "../parts/states.js";
import { diffLines } from "../vendor/diff/diff/line.js";
import { Forget } from "./record.js";

const ROOT = "/memories/";
const NOTHING_CHOSEN = { file: null, version: null, show: null };
const MOST_LINES = 5000;
const MOST_LISTED_VERSIONS = 200;
const DIFF_MS = 500;
const FORMS = [
  ["text", "Text"],
  ["changes", "Changes"],
];

export function Files() {
  const { file } = useParams();
  const page = usePage("/files");
  const shown = file ?? page.data?.items[0]?.id;
  const empty = html`
    <${Empty} icon="file-text" title="No files yet">
      Claude keeps its notes here when it has the <code>memory</code> tool.
    <//>
  `;
  const list = html`
    <${Card}>
      <${PagedList} from=${page} empty=${empty}>
        ${(one) => html`
          <li key=${one.id}>
            <a class="row" href=${linkWith({ ...NOTHING_CHOSEN, file: one.id })} aria-current=${one.id === shown}>
              <${KindIcon} kind="file" />
              <span class="row-text">
                <b class="clamp">${one.path.replace(ROOT, "")}</b>
                <span class="meta dotted"><${Day} of=${one.written_at} /><span>${bytes(one.size)}</span></span>
              </span>
            </a>
          </li>
        `}
      <//>
    <//>
  `;
  return html`
    <${PageHeader} title="Files" about="The notes of Claude's memory tool, with every version.">
      ${mayWrite() && html`<${Write} />`}
    <//>
    ${shown === undefined
      ? list
      : html`
          <${Split} list=${list} chosen=${file} back=${NOTHING_CHOSEN} backText="All files">
            <${File} key=${shown} id=${shown} />
          <//>
        `}
  `;
}

async function load(id, wanted) {
  const latest = await get(path`/files/${id}`);
  const read = (version) => get("/files/content", { path: latest.path, version });
  const shown = wanted && wanted !== latest.version ? await read(wanted) : latest;
  const before = shown.version > 1 ? await read(shown.version - 1).catch(unlessDropped) : null;
  return { latest, shown, before };
}

/** Only so many versions are kept. */
function unlessDropped(error) {
  if (error.code !== "not_found") throw error;
}

function File({ id }) {
  const { version, show = "text" } = useParams();
  const result = useData(() => load(id, countFrom(version)), [version]);
  const { latest, shown, before } = result.data ?? {};
  const actions =
    latest && mayChange(latest) &&
    html`
      ${shown === latest ? html`<${Write} file=${latest} />` : html`<${Restore} file=${shown} over=${latest} />`}
      <${Forget} id=${id} kind="file" compact then=${() => setParams(NOTHING_CHOSEN)} />
    `;
  return html`
    <${Card} title=${latest?.path} note=${latest && count(latest.version, "version")} actions=${actions}>
      <${Loaded} from=${result}>
        ${() => html`
          <div class="card-toolbar">
            <${Versions} latest=${latest} shown=${shown} />
            <span class="meta grow">${moment(shown.written_at)} · ${bytes(shown.size)}</span>
            <${SharedBadge} of=${shown} />
            ${before &&
            html`<${Segments} label="Form" value=${show} options=${FORMS} onChange=${(one) => setParams({ file: id, show: one })} />`}
          </div>
          <${Lines} text=${shown.text} before=${show === "changes" ? before?.text : undefined} />
        `}
      <//>
    <//>
  `;
}

function Versions({ latest, shown }) {
  const length = Math.min(latest.version, MOST_LISTED_VERSIONS);
  const numbers = new Set([...Array.from({ length }, (_, back) => latest.version - back), shown.version]);
  const options = [...numbers].map((one) => [one, `Version ${one}${one === latest.version ? " (current)" : ""}`]);
  const choose = (one) => setParams({ file: latest.id, version: Number(one) === latest.version ? null : one });
  return html`<${Select} label="Version" value=${shown.version} options=${options} onChange=${choose} />`;
}

function linesOf(text, before) {
  // Given up after a while, as very different long texts take minutes; then all counts as changed.
  const runs =
    before === undefined
      ? [{ value: text }]
      : (diffLines(before, text, { timeout: DIFF_MS }) ?? [
          { value: before, removed: true },
          { value: text, added: true },
        ]);
  let number = 0;
  return runs.flatMap(({ value, added, removed }) =>
    value
      .replace(/\n$/, "")
      .split("\n")
      .map((line) => ({ line, tag: added ? "ins" : removed ? "del" : "span", number: removed ? "" : ++number })),
  );
}

function Lines({ text, before }) {
  const lines = useMemo(() => linesOf(text, before), [text, before]);
  return html`
    <div class="lines" role="group" aria-label="Content">
      ${lines.slice(0, MOST_LINES).map(({ line, tag, number }) => html`<${tag} data-line=${number}>${line}<//>`)}
    </div>
    ${lines.length > MOST_LINES &&
    html`<p class="nothing">${count(lines.length - MOST_LINES, "more line")} not shown.</p>`}
  `;
}

// `expected_version` makes a write fail, rather than overwrite what the model wrote meanwhile.
const save = (path, text, version) => change("PUT", "/files", { json: { path, text, expected_version: version } });

function Write({ file }) {
  async function write({ path = file.path, text, version }) {
    const saved = await save(path, text, Number(version));
    setParams({ file: saved.id, version: null });
  }
  return html`
    <${FormButton}
      button=${file ? { icon: "pencil" } : { icon: "plus", look: "primary" }}
      text=${file ? "Edit" : "New file"}
      title=${file ? `Edit ${file.path}` : "New file"}
      submit="Save"
      wide
      action=${write}
      done="Saved"
    >
      <input type="hidden" name="version" value=${file?.version ?? 0} />
      ${!file && html`<${Field} label="Path" name="path" placeholder="notes/plan.md" required />`}
      <${Field} as="textarea" class="mono" label="Text" name="text" rows="14" defaultValue=${file?.text} />
    <//>
  `;
}

function Restore({ file, over }) {
  async function restore() {
    await save(over.path, file.text, over.version);
    setParams({ version: null });
  }
  return html`
    <${ActionButton} icon="rotate-ccw" action=${restore} done="Restored as a new version">Restore this version<//>
  `;
}
