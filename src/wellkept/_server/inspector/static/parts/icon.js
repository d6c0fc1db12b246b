import { h, html } from "../core/html.js";
import { kindOf } from "../core/kinds.js";
import icons from "../vendor/lucide/icons.js";

export const Icon = ({ name }) => html`
  <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
    ${icons[name].map(([tag, attributes]) => h(tag, attributes))}
  </svg>
`;

export function KindIcon({ kind }) {
  const { icon, tone } = kindOf(kind);
  return html`<span class="kind-icon" data-tone=${tone}><${Icon} name=${icon} /></span>`;
}

export const Logo = () => html`
  <span class="logo"><img src="inspector/logo.svg" alt="" width="24" height="24" />wellkept</span>
`;
