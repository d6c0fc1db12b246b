// How each kind of record looks, and which view shows it in full.

import { capital, words } from "./format.js";
import { linkTo } from "./route.js";

const conversation = (one) => linkTo("conversations", { session: one.part_of, message: one.id });
const recap = (one) => linkTo("conversations", { session: one.part_of });
const entity = (one) => linkTo("graph", { entity: one.part_of ?? one.id });
const file = (one) => linkTo("files", { file: one.id });
const goal = (one) => linkTo("goals", { goal: one.id });
const learning = (tab) => () => linkTo(`learning/${tab}`);

const kind = (name, plural, icon, tone, home) => ({ name, plural, icon, tone, home });

/** The kinds that `/v1/records` and search cover. */
export const KINDS = {
  fact: kind("Fact", "Facts", "sticky-note", "green"),
  message: kind("Message", "Messages", "message-square", "blue", conversation),
  summary: kind("Summary", "Summaries", "scroll-text", "blue", recap),
  entity: kind("Entity", "Entities", "box", "violet", entity),
  entity_fact: kind("Entity fact", "Entity facts", "box", "violet", entity),
  edge: kind("Relationship", "Relationships", "link", "pink"),
  file: kind("File", "Files", "file-text", "amber", file),
  learning: kind("Learning", "Learnings", "lightbulb", "lime"),
  correction: kind("Correction", "Corrections", "replace", "red", learning("corrections")),
  decision: kind("Decision", "Decisions", "signpost", "teal", learning("decisions")),
  decision_outcome: kind("Outcome", "Outcomes", "signpost", "teal", learning("decisions")),
  pattern: kind("Pattern", "Patterns", "sparkles", "indigo", learning("patterns")),
  procedure: kind("Procedure", "Procedures", "list-ordered", "brown", learning("procedures")),
  goal: kind("Goal", "Goals", "target", "orange", goal),
  store_item: kind("LangGraph item", "LangGraph items", "braces", "slate"),
  mem0: kind("mem0 memory", "mem0 memories", "braces", "slate"),
};

const OTHERS = {
  session: kind("Conversation", "Conversations", "messages-square", "blue"),
  tool_entry: kind("Tool parameters", "Tool parameters", "wrench", "slate"),
};

/** Who reads a record of each visibility. */
export const AUDIENCES = {
  user: "This user",
  project: "The project",
  agent: "The agent's users",
  tenant: "The whole tenant",
  global: "Every tenant",
};

export const isRecord = (name) => Object.hasOwn(KINDS, name);

export function kindOf(name) {
  const label = capital(words(name));
  return KINDS[name] ?? OTHERS[name] ?? kind(label, `${label}s`, "braces", "slate");
}
