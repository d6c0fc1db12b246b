// Stores a turn in one session, and prints the context for a question in another.

import createClient from "openapi-fetch";
import type { paths } from "./wellkept.js";

const memory = createClient<paths>({
  baseUrl: process.env.MEMORY_URL ?? "http://127.0.0.1:8000",
  headers: { Authorization: `Bearer ${process.env.MEMORY_KEY}` },
});

const added = await memory.POST("/v1/sessions/{session}/messages", {
  params: { path: { session: "monday" } },
  body: {
    messages: [
      { role: "user", content: "My locker number is 417." },
      { role: "assistant", content: "Noted." },
    ],
  },
});
if (added.error) throw new Error(added.error.error.message);
console.log(`Stored ${added.data.items.length} messages.`);

const context = await memory.POST("/v1/context", {
  body: { message: "What is my locker number?", session: "tuesday", budget: 500 },
});
if (context.error) throw new Error(context.error.error.message);
console.log(context.data.text);
