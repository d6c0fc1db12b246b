// Goals as live trees of steps.

import { mayWrite } from "../core/access.js";
import { change, get, overdue, path, useData } from "../core/api.js";
import { capital, count, duration, number, inline, start } from "../core/format.js";
import { html } from "../core/html.js";
import { linkWith, setParams, useParams } from "../core/route.js";
import {
  ActionButton,
  Badge,
  Card,
  Long,
  Meter,
  Rate,
  Select,
  Status,
  toneOf,
} from "../parts/controls.js";
import { Forget } from "../parts/forget.js";
import { Icon } from "../parts/icon.js";
import { PageHeader, Split, useOpenItem } from "../parts/page.js";
import { PagedList, Pager, usePage } from "../parts/paging.js";
import { Empty, Loaded, NothingMatches } from "../parts/states.js";

// Workers in other processes send no events here, so the view asks again.
const LIVE = { every: 2000 };
const NOTHING_CHOSEN = { goal: null, steps: null };
const STATUSES = ["active", "pending", "paused", "failed", "completed"];
const DEEPEST_INDENT = 8;
const ICONS = {
  pending: "circle",
  "in-progress": "circle-dot",
  completed: "circle-check",
  failed: "circle-x",
  blocked: "ban",
};

export function Goals() {
  const { goal, status } = useParams();
  const page = usePage("/goals", { status }, { every: 5000 });
  const [open, onGone] = useOpenItem(goal, page, { back: NOTHING_CHOSEN });
  const isStale = overdue.use().size > 0;
  const empty = status
    ? html`<${NothingMatches} title="No ${status} goals" filters=${["status"]} />`
    : html`
        <${Empty} icon="target" title="No goals yet">
          A goal is a plan that outlives a crash. A model makes one with <code>create_goal</code>.
        <//>
      `;
  const list = html`
    <${Card}>
      <${PagedList} from=${page} empty=${empty}>
        ${(one) => html`
          <li key=${one.id}>
            <a
              class="row"
              href=${linkWith({ goal: one.id, steps: null })}
              aria-current=${one.id === open}
            >
              <span class="row-text spaced">
                <b class="clamp" dir="auto">${start(one.title, 200)}</b>
                <span class="goal-state">
                  <${Status} of=${one.status} />
                  <${Meter} value=${one.progress} />
                  <span class="meta">${number(one.steps_done)}/${number(one.steps_total)}</span>
                </span>
              </span>
            </a>
          </li>
        `}
      <//>
    <//>
  `;
  return html`
    <${PageHeader} title="Goals" about="Plans and their progress, ${isStale ? "as last seen" : "live"}.">
      <${Select}
        label="Status"
        value=${status}
        options=${[["", "Any status"], ...STATUSES.map((one) => [one, capital(one)])]}
        onChange=${(one) => setParams({ ...NOTHING_CHOSEN, status: one, offset: null })}
      />
    <//>
    <${Split} list=${list} chosen=${goal} back=${NOTHING_CHOSEN} backText="All goals">
      ${open && html`<${Goal} key=${open} id=${open} onGone=${onGone} />`}
    <//>
  `;
}

function Goal({ id, onGone }) {
  const result = useData((signal) => get(path`/goals/${id}`, {}, signal), [], LIVE);
  const steps = usePage(path`/goals/${id}/steps`, {}, { ...LIVE, name: "steps", size: 200 });
  const goal = result.data;
  const failed =
    goal?.status === "failed" || steps.data?.items.some((one) => one.status === "failed");
  return html`
    <${Card}
      title=${goal && start(goal.title, 300)}
      note=${goal?.request && `“${start(goal.request, 300)}”`}
      actions=${goal && mayWrite() && html`<${Controls} goal=${goal} failed=${failed} onGone=${onGone} />`}
    >
      <${Loaded} from=${result}>
        ${() => html`
          <div class="card-toolbar">
            <${Status} of=${goal.status} />
            <span class="grow"><${Rate} value=${goal.progress} label="Progress" /></span>
            <span class="meta"
              >${number(goal.steps_done)} of ${count(goal.steps_total, "step")}</span
            >
            ${goal.tags.map((tag) => html`<${Badge}>${tag}<//>`)}
          </div>
          <${Loaded} from=${steps} empty=${html`<p class="nothing">This goal has no steps.</p>`}>
            ${(page) => html`
              <div ...${page.pointer}><${Tree} goal=${id} steps=${page.items} /></div>
              <${Pager} ...${page} />
            `}
          <//>
        `}
      <//>
    <//>
  `;
}

const afterRetry = ({ status }) =>
  status === "paused" ? "It will be tried again once the goal is resumed" : "On offer again";

function Controls({ goal: { id, status }, failed, onGone }) {
  const control = (verb, icon, text, done, json) => html`
    <${ActionButton}
      icon=${icon}
      action=${() => change("POST", path`/goals/${id}/${verb}`, { json })}
      done=${done}
      >${text}<//
    >
  `;
  // Another tab may have resumed it already, and its workers must then keep their claims.
  return html`
    ${failed && control("retry", "rotate-ccw", "Retry all failed", afterRetry)}
    ${
      status === "paused"
        ? control("resume", "play", "Resume", "Resumed", { keep_claims: true })
        : ["active", "pending"].includes(status) && control("pause", "pause", "Pause", "Paused")
    }
    <${Forget} id=${id} kind="goal" compact then=${onGone} />
  `;
}

function Tree({ goal, steps }) {
  const byId = new Map(steps.map((one) => [one.id, one]));
  const unfinished = (step) =>
    step.depends_on
      .filter((id) => byId.get(id)?.status !== "completed")
      .map((id) => `“${byId.get(id)?.description || id}”`);
  return html`
    <ol class="steps" aria-label="Steps">
      ${steps.map((one) => html`<${Step} key=${one.id} goal=${goal} step=${one} after=${unfinished(one)} />`)}
    </ol>
  `;
}

function Step({ goal, step, after }) {
  const { id, status, children, attempts, actual_duration: took } = step;
  const isGroup = children.length > 0;
  const isWaiting = status === "blocked" || status === "pending";
  const notes = [
    isWaiting &&
      after.length &&
      `${status === "blocked" ? "Blocked by" : "After"} ${start(after.join(", "), 200)}`,
    attempts > 1 && count(attempts, "attempt"),
    took >= 1 && !isGroup && `Took ${duration(took)}`,
  ].filter(Boolean);
  const saved = (label, value) =>
    value !== null &&
    html`<p class="step-data">
      <span class="meta">${label}</span><code class="bare"><${Long} text=${inline(value)} /></code>
    </p>`;
  const retry = () => change("POST", path`/goals/${goal}/retry`, { json: { step_id: id } });
  return html`
    <li
      class="step ${isGroup ? "group" : ""}"
      aria-level=${step.depth + 1}
      data-tone=${toneOf(status)}
      style=${{ "--depth": String(Math.min(step.depth, DEEPEST_INDENT)) }}
    >
      <${Icon} name=${ICONS[status]} />
      <div class="row-text">
        <span class="step-name" dir="auto"><${Long} text=${step.description || id} /></span>
        ${notes.length > 0 && html`<span class="meta">${notes.join(" · ")}</span>`}
        ${step.error && html`<p class="step-error"><${Long} text=${step.error} /></p>`}
        ${saved("Checkpoint", step.checkpoint)} ${saved("Result", step.result)}
      </div>
      <div class="row-end">
        ${
          status === "failed" &&
          !isGroup &&
          mayWrite() &&
          html`<${ActionButton}
            look="small"
            icon="rotate-ccw"
            action=${retry}
            done=${afterRetry}
            >Retry<//
          >`
        }
        <${Status} of=${status} />
      </div>
    </li>
  `;
}
