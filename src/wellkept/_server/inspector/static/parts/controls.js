import { refresh } from "../core/api.js";
import { capital, percent, start, words } from "../core/format.js";
import { html, useId, useState } from "../core/html.js";
import { linkTo } from "../core/route.js";
import { day, moment } from "../core/time.js";
import { useAction } from "./action.js";
import { Icon } from "./icon.js";
import { toast } from "./toast.js";

/** A link if it has `href`. `label` names one that shows only its icon. */
export function Button({ icon, label, look = "", children, ...rest }) {
  const tag = rest.href ? "a" : "button";
  return html`
    <${tag}
      type=${rest.href ? undefined : "button"}
      class="button ${look} ${children ? "" : "square"}"
      aria-label=${label}
      title=${label}
      ...${rest}
    >
      ${icon && html`<${Icon} name=${icon} />`}${children}
    <//>
  `;
}

/** A button that runs `action` as `useAction` does. A double click counts once. */
export function ActionButton({ action, done, reads, ...rest }) {
  const { busy, run } = useAction(action, { done, reads });
  async function onClick({ detail: clicks }) {
    const { error } = clicks > 1 ? {} : await run();
    if (!error) return;
    toast(error.message, "failed");
    refresh();
  }
  return html`<${Button} ...${rest} aria-disabled=${busy} onClick=${onClick} />`;
}

/** A text's start, and a button that shows the rest. */
export function Long({ text, most = 1000 }) {
  const [whole, setWhole] = useState(false);
  if (whole || text.length <= most) return text;
  return html`${start(text, most)}${" "}
    <${Button} look="small" onClick=${() => setWhole(true)}>Show all<//>`;
}

export function CopyButton({ text, label }) {
  async function copy() {
    if (!navigator.clipboard) throw new Error("Browsers allow copying only over HTTPS.");
    await navigator.clipboard.writeText(text);
  }
  return html`
    <${ActionButton} icon="copy" look="quiet" label=${label} action=${copy} done="Copied" reads />
  `;
}

export function Field({ label, hint, as = "input", children, ...rest }) {
  const id = useId();
  return html`
    <div class="field">
      <label for=${id}>${label}</label>
      <${as} id=${id} aria-describedby=${hint && `${id}-hint`} autocomplete="off" ...${rest}>
        ${children}
      <//>
      ${hint && html`<small id="${id}-hint">${hint}</small>`}
    </div>
  `;
}

export const Checkbox = ({ children, ...rest }) => html`
  <label class="checkbox"><input type="checkbox" ...${rest} />${children}</label>
`;

export const SearchBox = ({ label, value, onChange, ...rest }) => html`
  <label class="search-box">
    <${Icon} name="search" />
    <input
      type="search"
      aria-label=${label}
      placeholder=${label}
      autocomplete="off"
      value=${value}
      onInput=${(event) => onChange(event.target.value)}
      ...${rest}
    />
  </label>
`;

/** `options` is a list of [value, name]. */
export const Select = ({ label, value = "", options, onChange }) => html`
  <select aria-label=${label} value=${value} onChange=${(event) => onChange(event.target.value)}>
    ${options.map(([one, name]) => html`<option value=${one}>${name}</option>`)}
  </select>
`;

/** `options` is a list of [value, name, icon]. With an icon, the name is not shown. */
export const Segments = ({ label, value, options, onChange }) => html`
  <div class="segments" role="group" aria-label=${label}>
    ${options.map(
      ([one, name, icon]) => html`
        <button
          type="button"
          aria-pressed=${one === value}
          aria-label=${icon && name}
          title=${icon && name}
          onClick=${() => onChange(one)}
        >
          ${icon ? html`<${Icon} name=${icon} />` : name}
        </button>
      `,
    )}
  </div>
`;

export const Tabs = ({ tabs, current }) => html`
  <nav class="tabs" aria-label="Parts of this view">
    ${tabs.map(
      ({ path, name }) =>
        html`<a href=${linkTo(path)} aria-current=${path === current && "page"}>${name}</a>`,
    )}
  </nav>
`;

export const Badge = ({ tone, icon, children }) => html`
  <span class="badge" data-tone=${tone}>${icon && html`<${Icon} name=${icon} />`}${children}</span>
`;

const STATUS_TONES = {
  green: ["completed", "success"],
  blue: ["active", "in-progress", "running", "optimization"],
  amber: ["paused", "blocked", "partial", "retrying"],
  red: ["failed", "failure"],
};

export const toneOf = (status) =>
  Object.keys(STATUS_TONES).find((tone) => STATUS_TONES[tone].includes(status)) ?? "slate";

export const Status = ({ of }) => html`<${Badge} tone=${toneOf(of)}>${capital(words(of))}<//>`;

export const SharedBadge = ({ of: { visibility, author } }) =>
  visibility !== "user" &&
  html`<${Badge} tone="violet">${capital(visibility)}${author && ` · ${author}`}<//>`;

export const Meter = ({ value, label, tone = "green" }) => html`
  <span
    class="meter"
    data-tone=${tone}
    role=${label && "meter"}
    aria-label=${label}
    aria-valuenow=${label && Math.round(value * 100)}
  >
    <span style=${{ width: `${value * 100}%` }}></span>
  </span>
`;

export const Rate = (meter) => html`
  <span class="rate"><${Meter} ...${meter} /><b>${percent(meter.value)}</b></span>
`;

export const Day = ({ of }) => html`<time datetime=${of} title=${moment(of)}>${day(of)}</time>`;

/** `rows` is a list of [name, value]. Rows without a value are left out. */
export const Properties = ({ rows }) => html`
  <dl class="properties">
    ${rows.map(
      ([name, value]) =>
        value &&
        html`<dt>${name}</dt>
          <dd>${value}</dd>`,
    )}
  </dl>
`;

export const Card = ({ title, note, actions, look = "", children }) => html`
  <section class="card ${look}" aria-label=${typeof title === "string" ? title : undefined}>
    ${
      title &&
      html`
        <header>
          <div>
            <h2>${title}</h2>
            ${note && html`<p class="meta">${note}</p>`}
          </div>
          ${actions && html`<div class="actions">${actions}</div>`}
        </header>
      `
    }
    ${children}
  </section>
`;
