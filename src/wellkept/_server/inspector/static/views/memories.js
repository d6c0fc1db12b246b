// Memories: every store in one place.

import { reachable } from "../core/access.js";
import { change } from "../core/api.js";
import { html } from "../core/html.js";
import { AUDIENCES } from "../core/kinds.js";
import { Checkbox, Field, Tabs } from "../parts/controls.js";
import { FormButton } from "../parts/dialog.js";
import { PageHeader } from "../parts/page.js";
import { Browse } from "./memories/browse.js";
import { Statements } from "./memories/statements.js";
import { Timeline } from "./memories/timeline.js";
import { Values } from "./memories/values.js";

const TABS = [
  { path: "memories", name: "Browse", view: Browse },
  { path: "memories/statements", name: "Statements", view: Statements },
  { path: "memories/timeline", name: "Timeline", view: Timeline },
  { path: "memories/values", name: "Values", view: Values },
];

export function Memories({ path }) {
  const tab = TABS.find((one) => one.path === path) ?? TABS[0];
  return html`
    <${PageHeader}
      title="Memories"
      about="All that is remembered, where it came from, and when it held."
    >
      ${reachable("write").length > 0 && html`<${AddFact} />`}
    <//>
    <${Tabs} tabs=${TABS} current=${tab.path} />
    <${tab.view} />
  `;
}

function AddFact() {
  function add({ text, key, category, since, visibility, pinned }) {
    const json = {
      text,
      visibility,
      key: key || undefined,
      category: category || undefined,
      valid_from: since ? new Date(`${since}T00:00`).toISOString() : undefined,
      pinned: Boolean(pinned),
    };
    return change("POST", "/facts", { json });
  }
  return html`
    <${FormButton}
      button=${{ icon: "plus", look: "primary" }}
      text="Add a fact"
      title="Add a fact"
      submit="Remember"
      action=${add}
      done="Remembered"
    >
      <${Field}
        as="textarea"
        label="Fact"
        name="text"
        rows="3"
        placeholder="Is vegetarian"
        required
      />
      <div class="field-pair">
        <${Field}
          label="Key"
          name="key"
          placeholder="diet"
          hint="It replaces the fact with this key."
        />
        <${Field} label="Category" name="category" placeholder="general" />
        <${Field} label="True since" name="since" type="date" hint="Now, if left empty." />
        <${Field} as="select" label="Visible to" name="visibility">
          ${reachable("write").map((one) => html`<option value=${one}>${AUDIENCES[one]}</option>`)}
        <//>
      </div>
      <${Checkbox} name="pinned">Pin it, so that it is in every context<//>
    <//>
  `;
}
