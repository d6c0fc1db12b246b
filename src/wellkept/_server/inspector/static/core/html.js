// Templates make elements and text nodes, never markup, so stored text is always shown as text.
// Unlike HTML, they drop a line break beside a tag or a value, so a space there must be written.

import htm from "../vendor/htm/htm.js";
import { h } from "../vendor/preact/preact.js";

export { h, render } from "../vendor/preact/preact.js";
export * from "../vendor/preact/hooks.js";

export const html = htm.bind(h);
