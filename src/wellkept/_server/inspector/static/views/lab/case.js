// Saving a wrong result as a probe, which `wellkept eval` checks from then on.

import { rights, scope } from "../../core/access.js";
import { html } from "../../core/html.js";
import { Checkbox, Field } from "../../parts/controls.js";
import { FormButton } from "../../parts/dialog.js";
import { saveFile } from "../../parts/save-file.js";

// The checks that take phrases, by their names in a probe.
const CHECKS = {
  must: "Must be shown",
  must_not: "Must not be recalled",
  current: "Must be shown, and not as outdated",
  not_core: "Must not be in the core",
};
const OPENER = { button: { icon: "flag" }, text: "Save as a test case" };

const forShell = (word) => (/^[\w.@-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);

function fileFor(message) {
  const words = message.toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return `${["case", ...words.slice(0, 5)].join("-").slice(0, 60)}.jsonl`;
}

function commandFor({ message, budget }) {
  const { user, project, agent } = scope();
  const options = Object.entries({ tenant: rights().tenant, user, project, agent, budget })
    .filter(([name, value]) => value !== undefined && !(name === "tenant" && value === "default"))
    .map(([name, value]) => `--${name} ${forShell(String(value))}`);
  return `wellkept eval ${fileFor(message)} ${options.join(" ")}`;
}

function probeFrom({ message, recent }, values) {
  const checks = Object.keys(CHECKS)
    .map((name) => [name, values[name].split("\n").map((line) => line.trim()).filter(Boolean)])
    .filter(([, phrases]) => phrases.length);
  const [old, next] = [values.old.trim(), values.new.trim()];
  if (!old !== !next) throw new Error("Give both the old value and the new one, or neither.");
  if (old) checks.push(["outdated", { [old]: next }]);
  if (values.max_recalled) checks.push(["max_recalled", Number(values.max_recalled)]);
  if (!checks.length) throw new Error("Say what is wrong: fill in at least one of the fields.");
  return {
    message,
    recent: recent.length ? recent : undefined,
    at: values.dated && new Date().toISOString(),
    ...Object.fromEntries(checks),
  };
}

/** `filled` has first values for the checks. `opener` has the button's properties and text. */
export function SaveCase({ question, filled = {}, opener = OPENER }) {
  function save(values) {
    const line = `${JSON.stringify(probeFrom(question, values))}\n`;
    saveFile(new Blob([line], { type: "application/jsonl" }), fileFor(question.message));
  }
  return html`
    <${FormButton}
      ...${opener}
      title="Save as a test case"
      submit="Download"
      wide
      action=${save}
      done="Saved ${fileFor(question.message)}"
    >
      <p>Say what this context should be like. Put each phrase on a line, in the stored words.</p>
      <div class="field-pair checks">
        ${Object.entries(CHECKS).map(
          ([name, label]) =>
            html`<${Field} as="textarea" rows="2" label=${label} name=${name} defaultValue=${filled[name]} />`,
        )}
        <${Field} label="An old value" name="old" placeholder="Manchester" />
        <${Field} label="The new value that must come with it" name="new" placeholder="Berlin" />
        <${Field} label="Most lines recalled" name="max_recalled" type="number" min="0" max="9999" />
      </div>
      <${Checkbox} name="dated">Always ask it as of now, for words such as “yesterday”<//>
      <p>To check it, run this, and add <code>--db</code> if your database is not the usual one.</p>
      <pre class="command-line">${commandFor(question)}</pre>
    <//>
  `;
}
