// The key-value store, which search does not cover.

import { mayWrite } from "../../core/access.js";
import { change, path } from "../../core/api.js";
import { inline } from "../../core/format.js";
import { html } from "../../core/html.js";
import { setParams, useParams, useTypedParam } from "../../core/route.js";
import { moment } from "../../core/time.js";
import { Badge, Card, Day, Long, SearchBox, Select, SharedBadge } from "../../parts/controls.js";
import { FormButton } from "../../parts/dialog.js";
import { KindIcon } from "../../parts/icon.js";
import { PagedList, usePage } from "../../parts/paging.js";
import { Empty, NothingMatches } from "../../parts/states.js";

const LIFETIMES = {
  "": "Any lifetime",
  session: "Session",
  project: "Project",
  longterm: "Long-term",
};

export function Values() {
  const { tag, lifetime } = useParams();
  const [typed, setTyped] = useTypedParam("tag", { resets: ["offset"] });
  const page = usePage("/values", { tag: tag?.trim(), lifetime: lifetime ?? "any" });
  const empty =
    tag || lifetime
      ? html`<${NothingMatches} filters=${["tag", "lifetime"]} />`
      : html`
          <${Empty} icon="braces" title="No values">
            A program keeps JSON here under a key, with <code>scope.values.set()</code>.
          <//>
        `;
  return html`
    <div class="toolbar">
      <${SearchBox} label="Filter by a tag" value=${typed} onChange=${setTyped} />
      <${Select}
        label="Lifetime"
        value=${lifetime}
        options=${Object.entries(LIFETIMES)}
        onChange=${(one) => setParams({ lifetime: one, offset: null })}
      />
    </div>
    <${Card}>
      <${PagedList} from=${page} empty=${empty}
        >${(one) => html`<${Value} key=${one.id} entry=${one} />`}<//
      >
    <//>
  `;
}

function Value({ entry }) {
  const { key, value, visibility, lifetime, tags, expires_at: expiry } = entry;
  return html`
    <li class="row">
      <${KindIcon} kind="value" />
      <div class="row-text">
        <b>${key}</b>
        <code class="bare"><${Long} text=${inline(value)} /></code>
        <span class="meta dotted">
          <span>${LIFETIMES[lifetime]}</span>
          <${Day} of=${entry.updated_at} />
          ${expiry && html`<span>Expires ${moment(expiry)}</span>`}
        </span>
      </div>
      <div class="row-end">
        ${tags.map((tag) => html`<${Badge}>${tag}<//>`)}
        <${SharedBadge} of=${entry} />
        ${
          mayWrite(visibility) &&
          html`
            <${FormButton}
              button=${{ icon: "trash", look: "quiet", label: `Delete ${key}` }}
              title="Delete this value?"
              submit="Delete"
              danger
              action=${() => change("DELETE", path`/values/${key}`, { query: { visibility } })}
              done="Deleted"
            >
              <p>Programs that read <code>${key}</code> will find nothing.</p>
            <//>
          `
        }
      </div>
    </li>
  `;
}
