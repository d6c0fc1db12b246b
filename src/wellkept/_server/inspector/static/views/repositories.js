// A coding agent's conversations, by the repository that they were held in.

import { scope } from "../core/access.js";
import { count } from "../core/format.js";
import { html } from "../core/html.js";
import { linkTo } from "../core/route.js";
import { Button, Card, Day } from "../parts/controls.js";
import { Icon } from "../parts/icon.js";
import { PageHeader } from "../parts/page.js";
import { PagedList, usePage } from "../parts/paging.js";
import { Empty } from "../parts/states.js";
import { ConversationList } from "./conversations.js";

/** The hooks name a project by its folder and a hash of that folder's path. */
const folderOf = (project) => project.replace(/-[0-9a-f]{12}$/, "");

const linkToRepository = (project) =>
  linkTo("repositories", { project, private_to_project: project && true });

export function Repositories() {
  const { project, private_to_project: kept } = scope();
  if (!kept) return html`<${All} />`;
  return html`
    <${PageHeader}
      title=${folderOf(project)}
      about="The prompts, the commands that ran, and what memory gave the agent."
    >
      <${Button} icon="chevron-left" href=${linkToRepository(null)}>All repositories<//>
    <//>
    <${ConversationList} />
  `;
}

const NONE_YET = html`
  <${Empty} icon="folder-git-2" title="No repositories yet">
    Run <code>wellkept install claude-code</code>, or name codex, gemini or cursor. Each repository
    that the agent then works in appears here.
  <//>
`;

const All = () => html`
  <${PageHeader} title="Repositories" about="What coding agents did, and what they were given." />
  <${Card}>
    <${PagedList} from=${usePage("/repositories")} empty=${NONE_YET} label="Repositories">
      ${({ project, conversations, last_message_at: at }) => html`
        <li key=${project}>
          <a class="row" href=${linkToRepository(project)}>
            <${Icon} name="folder-git-2" />
            <span class="row-text">
              <b>${folderOf(project)}</b>
              <span class="meta">${count(conversations, "conversation")}</span>
              ${folderOf(project) !== project && html`<span class="meta">${project}</span>`}
            </span>
            <span class="meta"><${Day} of=${at} /></span>
          </a>
        </li>
      `}
    <//>
  <//>
`;
