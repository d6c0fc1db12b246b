// The files of Claude's memory tool, with their versions.

import { mayChange, mayWrite } from "../core/access.js";
import { change, get, getAll, path, useData } from "../core/api.js";
import { bytes, count, moment } from "../core/format.js";
import { html, useMemo } from "../core/html.js";
import { linkWith, setParams, useParams } from "../core/route.js";
import {
  ActionButton,
  Card,
  Day,
  Field,
  Segments,
  Select,
  SharedBadge,
} from "../parts/controls.js";
import { FormButton } from "../parts/dialog.js";
import { Forget } from "../parts/forget.js";
import { KindIcon } from "../parts/icon.js";
import { PageHeader, Split, useOpenItem } from "../parts/page.js";
import { PagedList, usePage } from "../parts/paging.js";
import { Empty, Loaded } from "../parts/states.js";
import { diffLines } from "../vendor/diff/diff/line.js";

const ROOT = "/memories/";
const NOTHING_CHOSEN = { file: null, version: null, show: null };
const MOST_LINES = 5000;
const DIFF_MS = 500;
const FORMS = [
  ["text", "Text"],
  ["changes", "Changes"],
];

export function Files() {
  const { file } = useParams();
  const page = usePage("/files");
  const [shown, onGone] = useOpenItem(file, page, { back: NOTHING_CHOSEN });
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
            <a
              class="row"
              href=${linkWith({ ...NOTHING_CHOSEN, file: one.id })}
              aria-current=${one.id === shown}
            >
              <${KindIcon} kind="file" />
              <span class="row-text">
                <b class="clamp">${one.path.replace(ROOT, "")}</b>
                <span class="meta dotted"
                  ><${Day} of=${one.written_at} /><span>${bytes(one.size)}</span></span
                >
              </span>
            </a>
          </li>
        `}
      <//>
    <//>
  `;
  return html`
    <${PageHeader} title="Files" about="The notes of Claude's memory tool, with their versions.">
      ${mayWrite() && html`<${Write} />`}
    <//>
    <${Split} list=${list} chosen=${file} back=${NOTHING_CHOSEN} backText="All files">
      ${shown && html`<${File} key=${shown} id=${shown} onGone=${onGone} />`}
    <//>
  `;
}

async function loadVersions(id) {
  const file = await get(path`/files/${id}`);
  return getAll("/files/versions", { path: file.path });
}

function File({ id, onGone }) {
  const { version, show = "text" } = useParams();
  const result = useData(() => loadVersions(id), []);
  const versions = result.data ?? [];
  const latest = versions.at(-1);
  const shown = versions.find((one) => String(one.version) === version) ?? latest;
  const before = versions[versions.indexOf(shown) - 1];
  const actions =
    latest &&
    mayChange(latest) &&
    html`
      ${shown === latest ? html`<${Write} file=${latest} />` : html`<${Restore} file=${shown} over=${latest} />`}
      <${Forget} id=${id} kind="file" compact then=${onGone} />
    `;
  return html`
    <${Card}
      title=${latest?.path}
      note=${latest && `${count(versions.length, "version")} kept`}
      actions=${actions}
    >
      <${Loaded} from=${result}>
        ${() => html`
          <div class="card-toolbar">
            <${Versions} versions=${versions} shown=${shown} />
            <span class="meta grow">${moment(shown.written_at)} · ${bytes(shown.size)}</span>
            <${SharedBadge} of=${shown} />
            ${
              before &&
              html`<${Segments}
                label="Form"
                value=${show}
                options=${FORMS}
                onChange=${(one) => setParams({ file: id, show: one })}
              />`
            }
          </div>
          <${Lines} text=${shown.text} before=${show === "changes" ? before?.text : undefined} />
        `}
      <//>
    <//>
  `;
}

function Versions({ versions, shown }) {
  const latest = versions.at(-1);
  const name = (one) => `Version ${one.version}${one === latest ? " (current)" : ""}`;
  const options = versions.toReversed().map((one) => [one.version, name(one)]);
  const choose = (one) =>
    setParams({ file: latest.id, version: Number(one) === latest.version ? null : one });
  return html`<${Select}
    label="Version"
    value=${shown.version}
    options=${options}
    onChange=${choose}
  />`;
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
      .map((line) => ({
        line,
        tag: added ? "ins" : removed ? "del" : "span",
        number: removed ? "" : ++number,
      })),
  );
}

function Lines({ text, before }) {
  const lines = useMemo(() => linesOf(text, before), [text, before]);
  return html`
    <div class="lines" role="group" aria-label="Content">
      ${lines.slice(0, MOST_LINES).map(({ line, tag, number }) => html`<${tag} data-line=${number}>${line}<//>`)}
    </div>
    ${
      lines.length > MOST_LINES &&
      html`<p class="nothing">${count(lines.length - MOST_LINES, "more line")} not shown.</p>`
    }
  `;
}

// `expected_version` makes a write fail, rather than overwrite what the model wrote meanwhile.
const save = (path, text, version) =>
  change("PUT", "/files", { json: { path, text, expected_version: version } });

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
      <${Field}
        as="textarea"
        class="mono"
        label="Text"
        name="text"
        rows="14"
        defaultValue=${file?.text}
      />
    <//>
  `;
}

function Restore({ file, over }) {
  async function restore() {
    await save(over.path, file.text, over.version);
    setParams({ version: null });
  }
  return html`
    <${ActionButton} icon="rotate-ccw" action=${restore} done="Restored as a new version"
      >Restore this version<//
    >
  `;
}
