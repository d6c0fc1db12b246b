// The one way in which a button or a form does something.

import { refresh } from "../core/api.js";
import { useRef, useState } from "../core/html.js";
import { toast } from "./toast.js";

/**
 * `run` calls `action`, never twice at once, and resolves to the `error` if there is one. After a
 * success it says `done`, a text or a function of the result, and has the page read again unless
 * the action only `reads`, or shows its result itself.
 */
export function useAction(action, { done, reads } = {}) {
  const [state, setState] = useState({});
  const running = useRef(false);
  async function run(...given) {
    if (running.current) return {};
    running.current = true;
    setState({ busy: true });
    const outcome = {};
    try {
      const result = await action(...given);
      if (done) toast(typeof done === "function" ? done(result) : done);
      if (!reads) refresh();
    } catch (error) {
      outcome.error = error;
    }
    running.current = false;
    setState(outcome);
    return outcome;
  }
  function onSubmit(event) {
    event.preventDefault();
    run(Object.fromEntries(new FormData(event.target)));
  }
  return { ...state, run, onSubmit };
}

// The first click of a double click may close a dialog or move a list. The second must not press
// whatever has come to lie under the pointer.
let firstPressed;
function dropStrayClick(event) {
  const pressed = event.target.closest("button, a, summary, dialog, input[type=checkbox], label");
  if (event.detail <= 1) firstPressed = pressed;
  else if (pressed !== firstPressed && !firstPressed?.matches("label, input")) {
    event.preventDefault();
    event.stopPropagation();
  }
}
for (const type of ["mousedown", "click"]) addEventListener(type, dropStrayClick, true);
