// The files of Claude's memory tool, with their versions.

import { mayChange, mayWrite } from "../core/access.js";
import { change, get, getAll, path, useData } from "../core/api.js";
import { bytes, count } from "../core/format.js";
import { html, useMemo, useState } from "../core/html.js";
import { linkWith, setParams, useParams } from "../core/route.js";
import { moment } from "../core/time.js";
import {
  ActionButton,
  Button,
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
    <${PageHeader} title="Files" about="Notes and imported documents, with their versions.">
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
  const [most, setMost] = useState(MOST_LINES);
  return html`
    <div class="lines" role="group" aria-label="Content">
      ${lines.slice(0, most).map(({ line, tag, number }) => html`<${tag} data-line=${number}>${line}<//>`)}
    </div>
    ${
      lines.length > most &&
      html`<p class="nothing titled">
        ${count(lines.length - most, "more line")} not shown.
        <${Button} look="small" onClick=${() => setMost(most + MOST_LINES)}>Show more<//>
      </p>`
    }
  `;
}

// `expected_version` makes a write fail, rather than overwrite what the model wrote meanwhile.
const save = (path, text, version) =>
  change("PUT", "/files", { json: { path, text, expected_version: version } });

/** The file at a path as it is now. One that does not exist is at version 0. */
async function currentAt(path) {
  try {
    return await get("/files/content", { path });
  } catch (error) {
    if (error.code !== "not_found") throw error;
    return { version: 0 };
  }
}

function Write({ file }) {
  const [other, setOther] = useState(); // the version that was written meanwhile
  async function write({ path = file.path, text, version }) {
    const expected = other?.typedPath === path ? other.version : Number(version);
    try {
      const saved = await save(path, text, expected);
      setOther(undefined);
      setParams({ file: saved.id, version: null });
    } catch (error) {
      const current = error.code === "conflict" && (await currentAt(path));
      if (!current || current.version === expected) throw error;
      setOther({ ...current, typedPath: path });
      throw new Error(whyNotSaved(current, file));
    }
  }
  return html`
    <${FormButton}
      button=${file ? { icon: "pencil" } : { icon: "plus", look: "primary" }}
      text=${file ? "Edit" : "New file"}
      title=${file ? `Edit ${file.path}` : "New file"}
      submit="Save"
      wide
      draft=${file?.id ?? "new file"}
      action=${write}
      done="Saved"
    >
      <input hidden name="version" defaultValue=${file?.version ?? 0} />
      ${!file && html`<${Field} label="Path" name="path" placeholder="notes/plan.md" required />`}
      <div class="side-by-side">
        <${Field}
          as="textarea"
          class="mono"
          label="Text"
          name="text"
          rows="14"
          defaultValue=${file?.text}
        />
        ${
          other?.version > 0 &&
          html`<${Field}
            as="textarea"
            class="mono"
            label="The other version (${other.version})"
            rows="14"
            value=${other.text}
            readonly
          />`
        }
      </div>
    <//>
  `;
}

function whyNotSaved(current, edited) {
  if (!current.version) return "This file was deleted meanwhile. Save again to bring it back.";
  const what = edited ? "This file was changed meanwhile" : "There is a file at this path already";
  return `${what}. Take what you want from the other version and save again. It stays in the history.`;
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
