// What a model is told about the user in every conversation, and what changed lately.

import { mayWrite, scope } from "../core/access.js";
import { ask, get, orNone, path, useData } from "../core/api.js";
import { count } from "../core/format.js";
import { html } from "../core/html.js";
import { linkTo } from "../core/route.js";
import { Button, Card, CopyButton } from "../parts/controls.js";
import { PageHeader } from "../parts/page.js";
import { Empty, Loaded } from "../parts/states.js";
import { Changes } from "./about/changes.js";
import { FactLine, StatementLine } from "./about/lines.js";

const GROUPS = [
  ["identity", "Who you are", "Your profile, pinned facts, home, work and household"],
  ["constraint", "Constraints", "What matters to your health and safety"],
  ["instruction", "Standing instructions", "How you asked to be answered"],
  ["project", "Rules of this project", "What you said holds in this project alone"],
];

async function load() {
  const statements = async (dismissed) =>
    (await get("/statements", { dismissed }).catch(orNone))?.items ?? [];
  const [context, standing, dismissed, changes] = await Promise.all([
    ask("/context", { message: "" }),
    statements(false),
    statements(true),
    get("/changes", { limit: 12 }),
  ]);
  const ofCore = (items) => items.filter((item) => item.tier === "core");
  const [given, leftOut] = [ofCore(context.items), ofCore(context.omitted)];
  const facts = await Promise.all(
    [...given, ...leftOut]
      .filter((item) => item.kind === "fact")
      .map(async (item) => ({
        ...(await get(path`/facts/${item.id}`)),
        leftOut: leftOut.includes(item) && item.reason,
      })),
  );
  return { context, given, facts, standing, dismissed, changes: changes.items };
}

/** Any other fact is in the core in the place of the statement that it was learned from. */
const standsAlone = (fact) => fact.pinned || fact.category.toLowerCase() === "identity";

/** A statement's correction stands where the statement stood. */
const groupOf = ({ metadata }) =>
  GROUPS.find(([group]) => group === metadata.statement_group)?.[0] ?? "identity";

function isGiven(statement, { given, facts }) {
  const said = statement.text.replaceAll(/\s+/g, " ");
  // A line may have only the gist of a sentence, and may join several of one message.
  const shows = ({ sources, text }) =>
    sources.includes(statement.source) &&
    text
      .replace(/^\S+ \S+ /, "")
      .split(/ … |(?<=[.!?]) /)
      .some((part) => said.includes(part) || part.includes(said));
  return given.some(shows) || facts.some((fact) => fact.source === statement.source && !fact.leftOut);
}

export function About() {
  const result = useData(load, []);
  return html`
    <${PageHeader}
      title="About you"
      about="What a model is told about the user “${scope().user}” in every conversation."
    />
    <${Loaded} from=${result}>
      ${(data) =>
        [data.facts, data.standing, data.dismissed, data.changes].flat().length
          ? html`<${Picture} ...${data} />`
          : html`<${Card}><${HowToFill} hasMemories=${data.context.stats.stored_tokens > 0} /><//>`}
    <//>
  `;
}

function Picture(data) {
  const { context, given, facts, standing, dismissed, changes } = data;
  const standsFor = (fact, statement) => !standsAlone(fact) && fact.source === statement.source;
  const changesOf = (id) => given.find((item) => item.sources.includes(id))?.changed_by;
  const statementLine = (statement) => html`
    <${StatementLine}
      key=${statement.id}
      statement=${statement}
      given=${isGiven(statement, data)}
      givenAs=${facts.filter((fact) => standsFor(fact, statement) && !fact.leftOut)}
      changedBy=${changesOf(statement.source)}
    />
  `;
  const rowsOf = (group) => [
    ...facts
      .filter((fact) => groupOf(fact) === group)
      .filter((fact) => !standing.some((statement) => standsFor(fact, statement)))
      .map((fact) => html`<${FactLine} key=${fact.id} fact=${fact} alone=${standsAlone(fact)} />`),
    ...standing.filter((statement) => statement.group === group).map(statementLine),
  ];
  const card = (title, note, rows) =>
    rows.length > 0 &&
    html`<${Card} key=${title} title=${title} note=${note}><ul class="rows">${rows}</ul><//>`;
  return html`
    <div class="about-columns">
      <div class="stack">
        ${GROUPS.map(([group, title, note]) => card(title, note, rowsOf(group)))}
        ${card(
          "Dismissed",
          "Kept out of the core. Their messages can still be recalled",
          dismissed.map((one) => html`<${StatementLine} key=${one.id} statement=${one} />`),
        )}
      </div>
      <div class="stack">
        <${Card}
          title="As a model gets it"
          note="The core, at a budget of ${count(context.stats.budget, "token")}"
          actions=${context.core && html`<${CopyButton} text=${context.core} label="Copy the core" />`}
        >
          ${
            context.core
              ? html`<pre class="prompt">${context.core}</pre>`
              : html`<p class="nothing">The core is empty.</p>`
          }
        <//>
        <${Changes} changes=${changes} />
      </div>
    </div>
  `;
}

const HowToFill = ({ hasMemories }) => html`
  <${Empty} icon="user" title=${hasMemories ? "Nothing about you yet" : "Nothing is remembered yet"}>
    This page fills itself from what you tell an agent, such as “I live in Berlin” or “From now on,
    answer briefly”.
  <//>
  <ul class="rows ways">
    <${Way} title="Bring your past chats" link=${mayWrite() && ["admin", "Import"]}>
      Import an export of ChatGPT, Claude or Gemini.
    <//>
    <${Way} title="Say it yourself" link=${mayWrite() && ["memories", "Add a fact"]}>
      Add a fact, and pin it.
    <//>
    <${Way} title="Connect a coding agent">
      Run <code>wellkept install claude-code</code>, or name codex, gemini or cursor.
    <//>
    <${Way} title="Connect your own chatbot">
      Store its messages with <code>wellkept.wrap(client, user)</code>.
    <//>
  </ul>
`;

const Way = ({ title, link, children }) => html`
  <li class="row">
    <div class="row-text"><b>${title}</b><span class="muted">${children}</span></div>
    ${link && html`<${Button} href=${linkTo(link[0])}>${link[1]}<//>`}
  </li>
`;
