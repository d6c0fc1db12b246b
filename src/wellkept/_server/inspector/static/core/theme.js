import { shared } from "./shared.js";

const STORED_AS = "wellkept-theme";

/** system, light or dark. It is also set when the system's own theme changes. */
export const theme = shared({ choice: "system" });

export function chooseTheme(choice) {
  localStorage.setItem(STORED_AS, choice);
  apply(choice);
}

function apply(choice) {
  document.documentElement.dataset.theme = choice;
  theme.set({ choice });
}

apply(localStorage.getItem(STORED_AS) ?? "system");
matchMedia("(prefers-color-scheme: dark)").onchange = () => apply(theme.get().choice);

/** A colour of the style sheet as it is now, for a canvas, which cannot read variables. */
export function colour(name) {
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(--${name})`;
  const { color } = getComputedStyle(probe);
  probe.remove();
  return color;
}

export const fontFamily = () => getComputedStyle(document.body).fontFamily;

/** For series that have no colour of their own, in the order in which they are used. */
export const TONES = ["green", "blue", "amber", "violet", "pink", "lime", "teal", "orange"];
