// What outcomes and people have taught the agent.

import { html } from "../core/html.js";
import { Tabs } from "../parts/controls.js";
import { PageHeader } from "../parts/page.js";
import { Corrections } from "./learning/corrections.js";
import { Decisions } from "./learning/decisions.js";
import { Patterns } from "./learning/patterns.js";
import { Procedures } from "./learning/procedures.js";
import { Tools } from "./learning/tools.js";

const TABS = [
  { path: "learning", name: "Tools", view: Tools },
  { path: "learning/patterns", name: "Patterns", view: Patterns },
  { path: "learning/procedures", name: "Procedures", view: Procedures },
  { path: "learning/corrections", name: "Corrections", view: Corrections },
  { path: "learning/decisions", name: "Decisions", view: Decisions },
];

export function Learning({ path }) {
  const tab = TABS.find((one) => one.path === path) ?? TABS[0];
  return html`
    <${PageHeader} title="Learning" about="What outcomes and people have taught the agent." />
    <${Tabs} tabs=${TABS} current=${tab.path} />
    <${tab.view} />
  `;
}
