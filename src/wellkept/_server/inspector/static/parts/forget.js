import { change, path } from "../core/api.js";
import { html } from "../core/html.js";
import { kindOf } from "../core/kinds.js";
import { FormButton } from "./dialog.js";

const ALSO_FORGOTTEN = {
  fact: "The words that it came from are hidden from search too.",
  message: "Facts that came only from it go too.",
  entity: "Its facts and relationships go too.",
  file: "All its versions go too.",
  goal: "Its steps and checkpoints go too.",
  decision: "Its outcomes go too.",
};

/** Forgets a record of any kind, after asking. */
export function Forget({ id, kind, then, compact }) {
  const name = kindOf(kind).name.toLowerCase();
  async function forget() {
    await change("DELETE", path`/records/${id}`);
    then?.();
  }
  return html`
    <${FormButton}
      button=${compact ? { icon: "trash", look: "quiet", label: `Forget this ${name}` } : { icon: "trash", look: "wary" }}
      text=${compact ? undefined : "Forget"}
      title="Forget this ${name}?"
      submit="Forget"
      danger
      action=${forget}
      done="Forgotten"
    >
      <p>
        It is deleted for good, and taken out of the stored prompts that showed it.
        ${` ${ALSO_FORGOTTEN[kind] ?? ""}`}
      </p>
    <//>
  `;
}
