// A line of the core, with where it came from and the ways to fix it.

import { mayWrite } from "../../core/access.js";
import { change, path } from "../../core/api.js";
import { html } from "../../core/html.js";
import { linkTo, linkWith } from "../../core/route.js";
import { ActionButton, Badge, Day, Field } from "../../parts/controls.js";
import { FormButton } from "../../parts/dialog.js";
import { Correct } from "../record.js";

const PROFILE_KEY = "profile.";

export const MessageLink = ({ id, children = "Open the message" }) =>
  html`<a class="source" href=${linkTo("conversations", { message: id })}>${children}</a>`;

const RecordLink = ({ id }) =>
  html`<a class="source" href=${linkWith({ record: id })}>Open the fact</a>`;

const Line = ({ text, at, origin, link, note, leftOut, children }) => html`
  <li class="row wrapping">
    <div class="row-text">
      <span dir="auto">${text}</span>
      <span class="meta dotted">${origin && html`<span>${origin}</span>`}<${Day} of=${at} /><span>${link}</span></span>
      ${note && html`<span class="meta" dir="auto">${note}</span>`}
      ${leftOut && html`<span><${Badge} tone="amber">${leftOut}<//></span>`}
    </div>
    <div class="row-end">${mayWrite() && children}</div>
  </li>
`;

const Dismiss = ({ action, done = "Dismissed" }) =>
  html`<${ActionButton} icon="eye-off" action=${action} done=${done}>Dismiss<//>`;

/** `alone` says that its filing keeps it in the core, and not a statement. */
export function FactLine({ fact, alone }) {
  const { id, key, source, pinned, category } = fact;
  const isProfile = key?.startsWith(PROFILE_KEY);
  const json = { pinned: false, category: category.toLowerCase() === "identity" ? "general" : category };
  return html`
    <${Line}
      text=${fact.text}
      at=${fact.valid_from}
      origin=${isProfile ? "Profile" : pinned ? "Pinned" : "Fact"}
      link=${source ? html`<${MessageLink} id=${source} />` : html`<${RecordLink} id=${id} />`}
      leftOut=${fact.leftOut && `Left out: ${fact.leftOut}`}
    >
      <${Correct} record=${fact} opens=${false} />
      ${
        isProfile || !alone
          ? html`<${End} fact=${fact} />`
          : html`<${Dismiss}
              action=${() => change("PATCH", path`/facts/${id}`, { json })}
              done="Dismissed. It is still among the memories."
            />`
      }
    <//>
  `;
}

/** A field of the profile is in the core for as long as it has a value. */
const End = ({ fact }) => html`
  <${FormButton}
    button=${{ icon: "eye-off" }}
    text="Dismiss"
    title="Dismiss “${fact.text}”?"
    submit="Dismiss"
    action=${() => change("POST", path`/facts/${fact.id}/retract`)}
    done="Dismissed"
  >
    <p>From now on it is not recalled. It stays in the history, with its dates.</p>
  <//>
`;

export function StatementLine({ statement, given, givenAs = [], changedBy: [later] = [] }) {
  const { id, text, at, session, source, dismissed } = statement;
  const post = (verb, json) => change("POST", path`/statements/${id}/${verb}`, { json });
  return html`
    <${Line}
      text=${text}
      at=${at}
      origin=${!session && "Said in a project"}
      link=${html`<${MessageLink} id=${source} />`}
      note=${
        later
          ? html`It is given with <${MessageLink} id=${later}>a later message<//> that may change it.`
          : givenAs.length > 0 && `It is given as: ${givenAs.map((fact) => fact.text).join("; ")}`
      }
      leftOut=${!dismissed && !given && "Not in the core: recalled when a message calls for it"}
    >
      ${
        dismissed
          ? html`<${ActionButton} icon="rotate-ccw" action=${() => post("restore")} done="Restored">
              Restore
            <//>`
          : html`
              <${FormButton}
                button=${{ icon: "pencil" }}
                text="Correct"
                title="Correct this statement"
                submit="Save"
                action=${(values) => post("correct", values)}
                done="Corrected"
              >
                <${Field}
                  as="textarea"
                  label="What is true"
                  name="text"
                  rows="3"
                  defaultValue=${text}
                  hint="It is kept as a pinned fact. Your message stays, marked as outdated."
                  required
                />
              <//>
              <${Dismiss} action=${() => post("dismiss")} />
            `
      }
    <//>
  `;
}
