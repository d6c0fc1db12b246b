// Choosing whose memory is shown, and which project's and agent's along with it.

import { rights, scope } from "../core/access.js";
import { get, useData } from "../core/api.js";
import { html, useState } from "../core/html.js";
import { go, linkTo, route, setParams } from "../core/route.js";
import { useAction } from "./action.js";
import { Button, Checkbox, SearchBox } from "./controls.js";
import { Dialog } from "./dialog.js";
import { Icon } from "./icon.js";
import { Loaded, Problem } from "./states.js";

const SHOWN = 8;
const HEADINGS = {
  user: "User",
  project: "Also show a project's memory",
  agent: "Also show what an agent shares",
};

export const Avatar = ({ name }) =>
  html`<span class="avatar" aria-hidden="true">${[...name][0]?.toUpperCase()}</span>`;

export function ScopePicker() {
  const [open, setOpen] = useState(false);
  const { user, project, agent, private_to_project: kept } = scope();
  const { tenant, user: bound, projects, agents } = rights();
  const choices = [!bound && "user", projects.length && "project", agents.length && "agent"];
  const close = () => setOpen(false);
  return html`
    <button
      type="button"
      class="scope"
      aria-label="Whose memory: ${user}"
      disabled=${!choices.some(Boolean)}
      onClick=${() => setOpen(true)}
    >
      <${Avatar} name=${user} />
      <span>
        <b>${user}</b>
        <small>${[`Tenant ${tenant}`, project, agent].filter(Boolean).join(" · ")}</small>
      </span>
      ${choices.some(Boolean) && html`<${Icon} name="chevrons-up-down" />`}
    </button>
    ${
      open &&
      html`
        <${Dialog} label="Whose memory" lightDismiss onClose=${close}>
          <div class="dialog-body">
            <h2>Whose memory</h2>
            ${choices.filter(Boolean).map(
              (part) => html`
                <section>
                  <h3 class="eyebrow">${HEADINGS[part]}</h3>
                  <${Names} part=${part} onChosen=${close} />
                </section>
              `,
            )}
            ${
              project &&
              html`
                <${Checkbox}
                  checked=${Boolean(kept)}
                  onChange=${({ target }) => setParams({ private_to_project: target.checked || null })}
                >
                  Show the project's own conversations, and keep what I add to it
                <//>
              `
            }
            <footer><${Button} onClick=${close}>Close<//></footer>
          </div>
        <//>
      `
    }
  `;
}

/** The tenant's users, or its projects or agents. A name that has nothing stored can be typed. */
export function Names({ part, onChosen }) {
  const [typed, setTyped] = useState("");
  const find = (limit) => get(`/${part}s`, { containing: typed, limit });
  const names = useData(() => find(SHOWN), [typed]);
  const current = scope()[part];
  function choose(name) {
    go(linkTo(route.get().path, { [part]: name }));
    onChosen?.();
  }
  // Enter asks afresh, as the list on hand may be for fewer letters.
  async function chooseBest() {
    if (!typed) return;
    const { items } = await find(1000);
    choose(items.includes(typed) ? typed : (items[0] ?? typed));
  }
  const { error, onSubmit } = useAction(chooseBest, { reads: true });
  const option = (name, text = name) => html`
    <li key=${name}>
      <button type="button" aria-current=${name === current} onClick=${() => choose(name)}>
        <span>${text}</span>${name === current && html`<${Icon} name="check" />`}
      </button>
    </li>
  `;
  return html`
    <form class="names" onSubmit=${onSubmit}>
      <${SearchBox}
        label="Find ${part === "agent" ? "an" : "a"} ${part}"
        value=${typed}
        onChange=${setTyped}
      />
      <${Loaded} from=${names}>
        ${({ items, next_offset: more }) => html`
          <ul aria-label="${part}s">
            ${part !== "user" && !typed && option(undefined, `No ${part}`)}
            ${current && !typed && !items.includes(current) && option(current)}
            ${items.map((name) => option(name))}
            ${typed && !items.includes(typed) && option(typed, `Use the name “${typed}”`)}
          </ul>
          ${more && html`<p class="meta">There are more. Type part of a name.</p>`}
        `}
      <//>
      <${Problem} error=${error} />
    </form>
  `;
}
