// Success by tool, and by parameters over time.

import { getAll, path, useData } from "../../core/api.js";
import { capital, count, number, pairs, percent, start, sum } from "../../core/format.js";
import { html, useMemo } from "../../core/html.js";
import { linkWith, useParams } from "../../core/route.js";
import { TONES } from "../../core/theme.js";
import { Badge, Card, Day, Long, Rate } from "../../parts/controls.js";
import { Split, useOpenItem } from "../../parts/page.js";
import { PagedList, Pager, usePage } from "../../parts/paging.js";
import { Empty, Loaded } from "../../parts/states.js";
import { RateChart } from "./chart.js";

const WORTH = { success: 1, partial: 0.5, failure: 0 };
const WINDOW = 10;
const MOST_CONTEXTS = 4;
const NOTHING_CHOSEN = { tool: null, entries: null };

export const toneOfRate = (rate) => (rate >= 0.7 ? "green" : rate >= 0.4 ? "amber" : "red");

const nameOf = (parameters) => pairs(parameters) || "No parameters";

/** Equal for equal values, whatever the order of their keys. */
const identity = (value) =>
  JSON.stringify(value, (_name, part) =>
    part?.constructor === Object
      ? Object.fromEntries(Object.entries(part).sort(([a], [b]) => (a < b ? -1 : 1)))
      : part,
  );

const describe = (context) =>
  [
    `${context.task_type} task`,
    `${context.query_length} query`,
    `${context.complexity} complexity`,
    context.data_volume && `${context.data_volume} data`,
    context.previous_tools.length > 0 && `after ${context.previous_tools.join(" → ")}`,
  ]
    .filter(Boolean)
    .join(", ");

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

/** A line for each of the first sets, the best among them: at each call, the mean of its latest. */
function linesOf(sets, uses) {
  const calls = uses.toReversed().map((use, index) => ({ ...use, number: index + 1 }));
  const bySet = Map.groupBy(calls, (call) => identity(call.parameters));
  return sets.slice(0, TONES.length).map(({ parameters }, place) => ({
    name: start(nameOf(parameters), 200),
    tone: TONES[place],
    points: (bySet.get(identity(parameters)) ?? []).map((call, index, own) => {
      const latest = own.slice(Math.max(index + 1 - WINDOW, 0), index + 1);
      return [call.number, sum(latest.map((one) => WORTH[one.outcome])) / latest.length];
    }),
  }));
}

function Tool({ name }) {
  const uses = useData(() => getAll(path`/tool-memory/${name}/uses`), []);
  const sets = usePage(path`/tool-memory/${name}/parameter-sets`, {}, { name: "entries" });
  const lines = useMemo(
    () => linesOf(sets.data?.items ?? [], uses.data ?? []),
    [sets.data, uses.data],
  );
  const empty = html`<p class="nothing">No calls of this tool are recorded.</p>`;
  return html`
    <${Card} title=${name} note="Success of each parameter set, over its last ${WINDOW} calls">
      <${Loaded} from=${sets} empty=${empty}>
        ${(page) => html`
          <${Loaded} from=${uses}>${() => html`<${RateChart} lines=${lines} />`}<//>
          <table>
            <thead>
              <tr>
                <th>Parameters</th>
                <th class="optional">Last used</th>
                <th class="figure">Calls</th>
                <th>Success in all</th>
              </tr>
            </thead>
            <tbody>
              ${page.items.map((set, place) => html`<${Row} set=${set} tone=${lines[place]?.tone} />`)}
            </tbody>
          </table>
          <${Pager} ...${page} />
        `}
      <//>
    <//>
  `;
}

function Row({ set, tone = "faint" }) {
  const bestIn = new Set(set.best_in.map(identity));
  const isBest = (entry) => bestIn.has(identity(entry.context));
  const listed = set.entries.filter((entry, place) => isBest(entry) || place < MOST_CONTEXTS);
  const unlisted = set.entries.length - listed.length;
  const context = (entry) => html`
    <li key=${entry.id} class="titled">
      ${
        isBest(entry)
          ? html`<${Badge} tone="green">Best for: ${describe(entry.context)}<//>`
          : capital(describe(entry.context))
      }
      <span>${percent(entry.mean)} of ${count(entry.uses, "call")}</span>
    </li>
  `;
  return html`
    <tr>
      <td>
        <span class="swatched" data-tone=${tone}>
          <i class="dot"></i>
          <code class="bare"><${Long} text=${nameOf(set.parameters)} most=${200} /></code>
        </span>
      </td>
      <td class="optional muted"><${Day} of=${set.last_used} /></td>
      <td class="figure">${number(set.uses)}</td>
      <td><${Rate} value=${set.mean} tone=${toneOfRate(set.mean)} label="Success" /></td>
    </tr>
    <tr class="contexts">
      <td colspan="4">
        <ul class="meta">
          ${listed.map(context)}
          ${unlisted > 0 && html`<li>And ${count(unlisted, "other context")}</li>`}
        </ul>
      </td>
    </tr>
  `;
}
