// What was typed into a form and not saved. It lasts as long as the tab, or until signing out.

const STORED_AS = `wellkept-drafts:${location.pathname}`;

/** Each form's values, by a name that holds the id of the record which it is about. */
export const drafts = new Map(JSON.parse(sessionStorage.getItem(STORED_AS)));
sessionStorage.removeItem(STORED_AS);

addEventListener("pagehide", () => {
  if (drafts.size) sessionStorage.setItem(STORED_AS, JSON.stringify([...drafts]));
  else sessionStorage.removeItem(STORED_AS);
});

export function dropDraftsOf(id) {
  for (const name of drafts.keys()) if (name.includes(id)) drafts.delete(name);
}
