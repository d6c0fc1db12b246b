import { access, signIn } from "../core/access.js";
import { html, useEffect, useRef, useState } from "../core/html.js";
import { Button, Field } from "../parts/controls.js";
import { Logo } from "../parts/icon.js";
import { Problem } from "../parts/states.js";

const WRONG_KEY = "That key is not known here. Check that it is whole, and for this database.";

export function SignIn() {
  const earlier = access.use().problem;
  const [{ busy, problem = earlier }, setState] = useState({});
  const form = useRef();
  useEffect(() => {
    document.title = "Sign in · wellkept";
    form.current.elements.secret.focus();
  }, []);

  async function onSubmit(event) {
    event.preventDefault();
    setState({ busy: true });
    try {
      // A header takes only ASCII. Escaped, any other text is simply a wrong key.
      await signIn(encodeURI(form.current.elements.secret.value.trim()));
    } catch (error) {
      setState({ problem: error.status === 401 ? WRONG_KEY : error.message });
    }
  }

  return html`
    <main class="sign-in">
      <${Logo} />
      <form class="card" ref=${form} onSubmit=${onSubmit}>
        <div>
          <h1>Sign in to the inspector</h1>
          <p class="muted">See what your agent remembers, why, and fix it.</p>
        </div>
        <${Field} label="API key" name="secret" type="password" placeholder="wk_…" required />
        ${problem && html`<${Problem}>${problem}<//>`}
        <${Button} type="submit" look="primary" aria-disabled=${busy}>Sign in<//>
      </form>
      <p class="meta">
        No key yet? On the server, run <code>wellkept keys create</code>. The key stays in this tab
        until you close it.
      </p>
    </main>
  `;
}
