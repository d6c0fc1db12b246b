import { access, signIn } from "../core/access.js";
import { html, useEffect, useRef } from "../core/html.js";
import { useAction } from "../parts/action.js";
import { Button, Field } from "../parts/controls.js";
import { Logo } from "../parts/icon.js";
import { Problem } from "../parts/states.js";

const WRONG_KEY = "That key is not known here. Check that it is whole, and for this database.";

async function enter({ secret }) {
  try {
    // A header takes only ASCII. Escaped, any other text is simply a wrong key.
    await signIn(encodeURI(secret.trim()));
  } catch (error) {
    throw error.status === 401 ? new Error(WRONG_KEY) : error;
  }
}

export function SignIn() {
  const earlier = access.use().problem;
  const { busy, error, onSubmit } = useAction(enter, { reads: true });
  const form = useRef();
  useEffect(() => {
    document.title = "Sign in · wellkept";
    form.current.elements.secret.focus();
  }, []);

  return html`
    <main class="sign-in">
      <${Logo} />
      <form class="card" ref=${form} onSubmit=${onSubmit}>
        <div>
          <h1>Sign in to the inspector</h1>
          <p class="muted">See what your agent remembers, why, and fix it.</p>
        </div>
        <${Field} label="API key" name="secret" type="password" placeholder="wk_…" required />
        <${Problem}>${error?.message ?? earlier}<//>
        <${Button} type="submit" look="primary" aria-disabled=${busy}>Sign in<//>
      </form>
      <p class="meta">
        Did <code>wellkept ui</code> start this? Then open the link that it printed, or press Enter
        in its terminal for another. This tab will follow.
      </p>
      <p class="meta">
        No key yet? On the server, run <code>wellkept keys create</code>. The key stays in this tab
        until you close it.
      </p>
    </main>
  `;
}
