import { useLayoutEffect, useState } from "./html.js";

/** A value outside the components. One that calls `use()` is drawn again when it is set. */
export function shared(value) {
  const listeners = new Set();
  return {
    get: () => value,
    set(next) {
      value = next;
      for (const listener of [...listeners]) listener();
    },
    use() {
      const [, redraw] = useState();
      useLayoutEffect(() => {
        const listener = () => redraw({});
        listeners.add(listener);
        return () => listeners.delete(listener);
      }, []);
      return value;
    },
  };
}
