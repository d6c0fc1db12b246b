import { scope } from "../core/access.js";
import { refresh } from "../core/api.js";
import { drafts } from "../core/drafts.js";
import { html, useEffect, useLayoutEffect, useRef, useState } from "../core/html.js";
import { useAction } from "./action.js";
import { Button } from "./controls.js";
import { Problem } from "./states.js";

/** Open while it is drawn. The browser keeps the focus inside, and closes it on Escape. */
export function Dialog({ label, look = "", lightDismiss, onClose, children }) {
  const element = useRef();
  useLayoutEffect(() => {
    const [dialog, opener] = [element.current, document.activeElement];
    dialog.showModal();
    return () => {
      dialog.close();
      opener?.focus({ preventScroll: true });
    };
  }, []);
  function onCancel(event) {
    if (event.target !== element.current) return;
    event.preventDefault();
    onClose();
  }
  // Its backdrop and its scrollbar both count as the dialog, so only the place tells them apart.
  function onMouseDown({ target, clientX: x, clientY: y }) {
    const { left, right, top, bottom } = element.current.getBoundingClientRect();
    const isOutside = x < left || x > right || y < top || y > bottom;
    if (lightDismiss && target === element.current && isOutside) onClose();
  }
  return html`
    <dialog
      ref=${element}
      class=${look}
      aria-label=${label}
      onCancel=${onCancel}
      onMouseDown=${onMouseDown}
    >
      ${children}
    </dialog>
  `;
}

/**
 * A button that opens a form. `action` gets the form's values; if it fails, the form stays as it
 * was filled in. `button` holds the properties of the opening button. With a name for its `draft`,
 * what is typed and not saved is there again when the form is next opened.
 */
export function FormButton({ button, text, ...form }) {
  const [open, setOpen] = useState(false);
  return html`
    <${Button} ...${button} onClick=${() => setOpen(true)}>${text}<//>
    ${open && html`<${FormDialog} ...${form} onClose=${() => setOpen(false)} />`}
  `;
}

function FormDialog({ title, submit, danger, wide, draft, action, done, onClose, children }) {
  const { form, restored, keep, drop, discard } = useDraft(draft);
  async function save(values) {
    const result = await action(values);
    drop();
    onClose();
    return result;
  }
  const { busy, error, onSubmit } = useAction(save, { done });
  // A failure may mean that the page is behind. Reading it again any earlier could remove the form.
  function cancel() {
    onClose();
    if (error) refresh();
  }
  return html`
    <${Dialog} label=${title} look=${wide ? "wide" : ""} onClose=${cancel}>
      <form key=${restored} ref=${form} onSubmit=${onSubmit} onInput=${keep}>
        <h2>${title}</h2>
        ${children} <${Problem} error=${error} />
        <footer>
          ${
            restored &&
            html`<span class="meta grow">This is your unsaved draft.</span>
              <${Button} look="wary" onClick=${discard}>Discard it<//>`
          }
          <${Button} onClick=${cancel}>Cancel<//>
          <${Button} type="submit" look=${danger ? "danger" : "primary"} aria-disabled=${busy}>
            ${submit}
          <//>
        </footer>
      </form>
    <//>
  `;
}

function useDraft(draft) {
  const name = draft && JSON.stringify([scope(), draft]);
  const form = useRef();
  const [restored, setRestored] = useState(drafts.has(name));
  useLayoutEffect(() => {
    for (const [field, value] of drafts.get(name) ?? []) {
      const element = form.current.elements[field];
      element[element.type === "checkbox" ? "checked" : "value"] = value;
    }
  }, []);
  useEffect(() => {
    const warn = (event) => drafts.has(name) && event.preventDefault();
    addEventListener("beforeunload", warn);
    return () => removeEventListener("beforeunload", warn);
  }, []);
  const keep = () => name && drafts.set(name, [...new FormData(form.current)]);
  const drop = () => drafts.delete(name);
  function discard() {
    drop();
    setRestored(false);
  }
  return { form, restored, keep, drop, discard };
}
