// The frame around every view: navigation, the chosen user, and the open record.

import { access, rights, scope, signOut } from "../core/access.js";
import { get, orNone, useData } from "../core/api.js";
import { html, useEffect, useErrorBoundary, useRef, useState } from "../core/html.js";
import { linkTo, route, setParams } from "../core/route.js";
import { chooseTheme, theme } from "../core/theme.js";
import { setZone, zone } from "../core/time.js";
import { About } from "../views/about.js";
import { Admin } from "../views/admin.js";
import { Conversations } from "../views/conversations.js";
import { Files } from "../views/files.js";
import { Goals } from "../views/goals.js";
import { Graph } from "../views/graph.js";
import { Lab } from "../views/lab.js";
import { Learning } from "../views/learning.js";
import { Memories } from "../views/memories.js";
import { Record } from "../views/record.js";
import { Repositories } from "../views/repositories.js";
import { Badge, Button, Segments } from "./controls.js";
import { Icon, Logo } from "./icon.js";
import { ScopePicker } from "./scope-picker.js";
import { Empty, Failure, Loaded, Skeleton, Stale } from "./states.js";

const VIEWS = [
  { path: "about", name: "About you", icon: "user", view: About },
  { path: "lab", name: "Context lab", icon: "flask-conical", view: Lab },
  { path: "memories", name: "Memories", icon: "brain", view: Memories },
  { path: "conversations", name: "Conversations", icon: "messages-square", view: Conversations },
  { path: "repositories", name: "Repositories", icon: "folder-git-2", view: Repositories },
  { path: "files", name: "Files", icon: "file-text", view: Files },
  { path: "graph", name: "Graph", icon: "waypoints", view: Graph },
  { path: "goals", name: "Goals", icon: "target", view: Goals },
  { path: "learning", name: "Learning", icon: "trending-up", view: Learning },
  { path: "admin", name: "Admin", icon: "settings-2", view: Admin },
];
const THEMES = [
  ["light", "Light theme", "sun"],
  ["dark", "Dark theme", "moon"],
  ["system", "The system's theme", "monitor"],
];
const COMMAND_LINE_USER = "me";

export function Shell() {
  const { path } = route.use();
  const current = VIEWS.find((one) => one.path === path.split("/")[0]);
  const main = useRef();
  const focusHeading = () => main.current?.querySelector("h1")?.focus({ preventScroll: true });
  const shownBefore = useRef(current);
  useEffect(() => {
    document.title = `${current?.name ?? "Not found"} · wellkept`;
    if (shownBefore.current === current) return;
    shownBefore.current = current;
    scrollTo(0, 0);
    focusHeading();
  }, [current]);
  if (!scope().user) return html`<${FirstUser} />`;

  // The key makes each user's views anew, so that nothing of one is ever shown for another.
  const whose = JSON.stringify([rights().id, scope()]);
  return html`
    <div class="shell">
      <button type="button" class="button skip" onClick=${focusHeading}>Skip to the content</button>
      <${Sidebar} current=${current} />
      <main ref=${main} key=${whose}><${Content} current=${current} /></main>
      <${Stale} />
    </div>
  `;
}

/** It waits for the profile, which has the zone of all dates and tells if the key reaches here. */
function Content({ current }) {
  const { path, params } = route.get();
  const profile = useData(async () => (await get("/profile").catch(orNone)) ?? {}, []);
  const known = useRef();
  known.current = profile.data ?? known.current;
  if (profile.error && !known.current) {
    const { project, agent } = scope();
    const href = linkTo(path, { project: null, agent: null, private_to_project: null });
    const wayOut = (project || agent) && html`<${Button} href=${href}>Show only the user's memory<//>`;
    return html`<${Failure} error=${profile.error} wayOut=${wayOut} />`;
  }
  if (!known.current) return html`<${Skeleton} />`;
  setZone(known.current.timezone);
  return html`
    <${Guarded} key=${current?.path}><${current?.view ?? NoSuchView} path=${path} /><//>
    ${params.record && html`<${Record} id=${params.record} />`}
    <p class="meta zone">Dates and times are in ${zone()}, as the model gets them.</p>
  `;
}

function Sidebar({ current }) {
  const [open, setOpen] = useState(false);
  useEffect(() => setOpen(false), [route.get()]);
  return html`
    <aside class="sidebar ${open ? "open" : ""}">
      <div class="brand">
        <${Logo} />
        ${!rights().write.length && html`<${Badge} tone="amber">Read-only<//>`}
      </div>
      <${ScopePicker} />
      <${Button}
        look="quiet menu"
        icon=${open ? "x" : "menu"}
        label="Menu"
        aria-expanded=${open}
        onClick=${() => setOpen(!open)}
      />
      <nav aria-label="Views">
        ${VIEWS.map(
          (one) => html`
            <a
              href=${linkTo(one.path)}
              aria-current=${one === current && "page"}
              onClick=${() => setOpen(false)}
            >
              <${Icon} name=${one.icon} />${one.name}
            </a>
          `,
        )}
      </nav>
      <footer>
        <${Segments}
          label="Theme"
          value=${theme.use().choice}
          options=${THEMES}
          onChange=${chooseTheme}
        />
        ${
          !access.get().byLink &&
          html`<${Button}
            look="quiet"
            icon="log-out"
            label="Sign out"
            onClick=${() => signOut()}
          />`
        }
      </footer>
    </aside>
  `;
}

/** With a tenant's key and no user in the address: the command line's user, else the first. */
function FirstUser() {
  const chosen = useData(async () => {
    const alike = await get("/users", { containing: COMMAND_LINE_USER, limit: 1000 });
    const { items } = alike.items.includes(COMMAND_LINE_USER)
      ? { items: [] }
      : await get("/users", { limit: 1 });
    if (!scope().user) setParams({ user: items[0] ?? COMMAND_LINE_USER });
  }, []);
  return html`<main><${Loaded} from=${chosen} /></main>`;
}

/** A view that breaks on some data says so, and leaves the others usable. */
function Guarded({ children }) {
  const [error, retry] = useErrorBoundary((caught) => console.error(caught));
  return error ? html`<${Failure} error=${error} retry=${retry} />` : children;
}

const NoSuchView = () => html`
  <${Empty}
    title="There is no view at this address"
    action=${html`<${Button} href=${linkTo("about")}>Go to the first view<//>`}
  />
`;
