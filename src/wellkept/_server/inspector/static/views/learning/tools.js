// Success by tool, and by parameters over time.

import { get, path, useData } from "../../core/api.js";
import { capital, count, number, pairs, start, sum } from "../../core/format.js";
import { html, useMemo } from "../../core/html.js";
import { linkWith, useParams } from "../../core/route.js";
import { TONES } from "../../core/theme.js";
import { Badge, Card, Day, Rate } from "../../parts/controls.js";
import { Split, useOpenItem } from "../../parts/page.js";
import { PagedList, Pager, usePage } from "../../parts/paging.js";
import { Empty, Loaded } from "../../parts/states.js";
import { RateChart } from "./chart.js";

const WORTH = { success: 1, partial: 0.5, failure: 0 };
const WINDOW = 10;
const MOST_LINES = 6;
const NOTHING_CHOSEN = { tool: null, entries: null };

export const toneOfRate = (rate) => (rate >= 0.7 ? "green" : rate >= 0.4 ? "amber" : "red");

const nameOf = (parameters) => start(pairs(parameters), 200) || "No parameters";
const identity = (parameters) => JSON.stringify(Object.entries(parameters).sort());

export function Tools() {
  const { tool } = useParams();
  const page = usePage("/tool-memory");
  const [shown] = useOpenItem(tool, page, { idOf: (one) => one.tool });
  const empty = html`
    <${Empty} icon="wrench" title="No tool calls recorded">
      Record how calls went with <code>scope.tool_memory.record()</code>.
    <//>
  `;
  const list = html`
    <${Card}>
      <${PagedList} from=${page} empty=${empty}>
        ${(one) => html`
          <li key=${one.tool}>
            <a
              class="row"
              href=${linkWith({ tool: one.tool, entries: null })}
              aria-current=${one.tool === shown}
            >
              <span class="row-text">
                <b class="clamp">${one.tool}</b>
                <span class="meta">${count(one.uses, "call")}</span>
              </span>
              <${Rate} value=${one.mean} tone=${toneOfRate(one.mean)} label="Success" />
            </a>
          </li>
        `}
      <//>
    <//>
  `;
  return html`
    <${Split} list=${list} chosen=${tool} back=${NOTHING_CHOSEN} backText="All tools">
      ${shown && html`<${Tool} key=${shown} name=${shown} />`}
    <//>
  `;
}

/** A line for each of the most used parameter sets: at each call, the mean of its latest calls. */
function linesOf(uses) {
  const groups = [...Map.groupBy(uses.toReversed(), (use) => identity(use.parameters))];
  groups.sort((one, other) => other[1].length - one[1].length || one[0].localeCompare(other[0]));
  return groups.slice(0, MOST_LINES).map(([id, own], place) => ({
    id,
    name: nameOf(own[0].parameters),
    tone: TONES[place],
    points: own.map((use, index) => {
      const latest = own.slice(Math.max(index + 1 - WINDOW, 0), index + 1);
      return [Date.parse(use.at), sum(latest.map((one) => WORTH[one.outcome])) / latest.length];
    }),
  }));
}

function Tool({ name }) {
  const uses = useData(() => get(path`/tool-memory/${name}/uses`, { limit: 1000 }), []);
  const stats = useData(() => get(path`/tool-memory/${name}`), []);
  const entries = usePage(path`/tool-memory/${name}/entries`, {}, { name: "entries" });
  const lines = useMemo(() => linesOf(uses.data?.items ?? []), [uses.data]);
  const best = stats.data?.best_parameters && identity(stats.data.best_parameters);
  const row = (entry) => {
    const id = identity(entry.parameters);
    return html`
      <tr key=${entry.id}>
        <td data-tone=${lines.find((line) => line.id === id)?.tone ?? "faint"}>
          <span class="swatched">
            <i class="dot"></i>
            <span class="titled">
              <code class="bare">${nameOf(entry.parameters)}</code>
              ${id === best && html`<${Badge} tone="green">Best<//>`}
            </span>
          </span>
        </td>
        <td class="optional muted">
          ${capital(entry.context.task_type)}, ${entry.context.complexity} complexity
        </td>
        <td class="optional muted"><${Day} of=${entry.last_used} /></td>
        <td class="figure">${number(entry.uses)}</td>
        <td>
          <${Rate} value=${entry.score} tone=${toneOfRate(entry.score)} label="Recent score" />
        </td>
      </tr>
    `;
  };
  return html`
    <${Card} title=${name} note="Success of each parameter set, over its last ${WINDOW} calls">
      <${Loaded}
        from=${uses}
        empty=${html`<p class="nothing">No calls of this tool are recorded.</p>`}
      >
        ${() => html`<${RateChart} lines=${lines} />`}
      <//>
      <${Loaded} from=${entries}>
        ${(page) => html`
          <table>
            <thead>
              <tr>
                <th>Parameters</th>
                <th class="optional">Context</th>
                <th class="optional">Last used</th>
                <th class="figure">Calls</th>
                <th>Recent score</th>
              </tr>
            </thead>
            <tbody>
              ${page.items.map(row)}
            </tbody>
          </table>
          <${Pager} ...${page} />
        `}
      <//>
    <//>
  `;
}
