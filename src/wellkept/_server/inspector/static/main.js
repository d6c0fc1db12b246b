import { access, start } from "./core/access.js";
import { html, render } from "./core/html.js";
import { Shell } from "./parts/shell.js";
import { Toast } from "./parts/toast.js";
import { SignIn } from "./views/sign-in.js";

function App() {
  const { state } = access.use();
  if (state === "starting") return null;
  return html`<${state === "in" ? Shell : SignIn} /><${Toast} />`;
}

start();
render(html`<${App} />`, document.getElementById("app"));
