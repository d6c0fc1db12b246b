import { refresh } from "../core/api.js";
import { html, useLayoutEffect, useRef, useState } from "../core/html.js";
import { Button } from "./controls.js";
import { Problem } from "./states.js";
import { toast } from "./toast.js";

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
  const onMouseDown = (event) => lightDismiss && event.target === element.current && onClose();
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
 * was filled in. `button` holds the properties of the opening button.
 */
export function FormButton({ button, text, ...form }) {
  const [open, setOpen] = useState(false);
  return html`
    <${Button} ...${button} onClick=${() => setOpen(true)}>${text}<//>
    ${open && html`<${FormDialog} ...${form} onClose=${() => setOpen(false)} />`}
  `;
}

function FormDialog({ title, submit, danger, wide, action, done, onClose, children }) {
  const [{ busy, error }, setState] = useState({});
  async function onSubmit(event) {
    event.preventDefault();
    if (busy) return;
    setState({ busy: true });
    try {
      const result = await action(Object.fromEntries(new FormData(event.target)));
      onClose();
      toast(typeof done === "function" ? done(result) : done);
      refresh();
    } catch (error) {
      setState({ error });
    }
  }
  return html`
    <${Dialog} label=${title} look=${wide ? "wide" : ""} onClose=${onClose}>
      <form onSubmit=${onSubmit}>
        <h2>${title}</h2>
        ${children} ${error && html`<${Problem}>${error.message}<//>`}
        <footer>
          <${Button} onClick=${onClose}>Cancel<//>
          <${Button} type="submit" look=${danger ? "danger" : "primary"} aria-disabled=${busy}>
            ${submit}
          <//>
        </footer>
      </form>
    <//>
  `;
}
