// The context lab: what a model would be given for a message, and why.

import { scope } from "../core/access.js";
import { ask, useData } from "../core/api.js";
import { count } from "../core/format.js";
import { html } from "../core/html.js";
import { countFrom, setParams, useParams } from "../core/route.js";
import { Card, Segments } from "../parts/controls.js";
import { PageHeader } from "../parts/page.js";
import { Loaded } from "../parts/states.js";
import { SaveCase } from "./lab/case.js";
import { Composer, DEFAULT_BUDGET } from "./lab/composer.js";
import { Given, LeftOut } from "./lab/items.js";
import { storedTurns, typedTurns } from "./lab/turns.js";
import { Usage } from "./lab/usage.js";

const FORMS = [
  ["items", "Explained"],
  ["text", "Exact text"],
];

export function Lab() {
  const { message = "", budget: asked, form = "items", session, before, turns } = useParams();
  const budget = countFrom(asked, DEFAULT_BUDGET);
  async function load() {
    // The turns are sent and not the session's name, which would freeze its core.
    const stored = await storedTurns(session, before);
    const recent = [...stored, ...typedTurns(turns).filter((turn) => turn.content.trim())];
    const question = { message, budget, recent };
    return { question, stored, context: await ask("/context", question) };
  }
  const result = useData(load, [message, budget, session, before, turns]);
  const switcher = html`
    <${Segments}
      label="Form"
      value=${form}
      options=${FORMS}
      onChange=${(one) => setParams({ form: one })}
    />
  `;
  return html`
    <${PageHeader}
      title="Context lab"
      about="What the model would be given for a message, and why. Nothing is stored."
    >
      ${message && result.data && html`<${SaveCase} question=${result.data.question} />`}
    <//>
    ${
      scope().private_to_project &&
      html`<p class="meta">
        This is what <code>context()</code> gives in this project. A coding agent's hooks choose by
        rules of their own, and Repositories shows what they gave.
      </p>`
    }
    <${Composer} stored=${result.data?.stored} />
    <${Loaded} from=${result}>
      ${({ context, question }) => html`
        <${Usage} context=${context} />
        <div class="lab-columns">
          <${Card}
            title="Given to the model"
            note=${count(context.items.length, "item")}
            actions=${switcher}
          >
            <${Given} context=${context} question=${question} exact=${form === "text"} />
          <//>
          <${LeftOut} items=${context.omitted} question=${question} />
        </div>
      `}
    <//>
  `;
}
