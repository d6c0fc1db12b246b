// Memories: every store in one place.

import { reachable } from "../core/access.js";
import { change } from "../core/api.js";
import { html } from "../core/html.js";
import { AUDIENCES } from "../core/kinds.js";
import { day } from "../core/time.js";
import { Checkbox, Field, Tabs } from "../parts/controls.js";
import { FormButton } from "../parts/dialog.js";
import { PageHeader } from "../parts/page.js";
import { Browse } from "./memories/browse.js";
import { Timeline } from "./memories/timeline.js";
import { Values } from "./memories/values.js";

const TABS = [
  { path: "memories", name: "Browse", view: Browse },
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

function add({ text, key, category, since, visibility, pinned }) {
  const json = {
    text,
    visibility,
    key: key.trim() || undefined,
    category: category.trim() || undefined,
    valid_from: since || undefined, // the server reads a date in the zone that the page shows
    pinned: pinned ? true : undefined, // a new value keeps its key's pin
  };
  return change("POST", "/facts", { json });
}

function whatBecameOf({ valid_from: from, invalidated_at: until, recorded_at: recorded }) {
  if (until && Date.parse(until) <= Date.now()) {
    return `Remembered as history: a later value has held since ${day(until)}`;
  }
  const isUpcoming = Date.parse(from) > Math.max(Date.now(), Date.parse(recorded));
  return isUpcoming ? `Remembered. It holds from ${day(from)}` : "Remembered";
}

function AddFact() {
  return html`
    <${FormButton}
      button=${{ icon: "plus", look: "primary" }}
      text="Add a fact"
      title="Add a fact"
      submit="Remember"
      action=${add}
      draft="new fact"
      done=${whatBecameOf}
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
      <${Checkbox} name="pinned">Pin it: offer it to the model whatever the message<//>
    <//>
  `;
}
