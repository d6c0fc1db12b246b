import { change, path } from "../core/api.js";
import { dropDraftsOf } from "../core/drafts.js";
import { html } from "../core/html.js";
import { kindOf } from "../core/kinds.js";
import { FormButton } from "./dialog.js";

/** Forgets a record of any kind, after asking. */
export function Forget({ id, kind, then, compact }) {
  const name = kindOf(kind).name.toLowerCase();
  async function forget() {
    await change("DELETE", path`/records/${id}`);
    dropDraftsOf(id);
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
        ${` ${kindOf(kind).also_forgotten ?? ""}`}
      </p>
    <//>
  `;
}
