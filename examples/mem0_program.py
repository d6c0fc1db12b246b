"""A program written for mem0, on wellkept. Only its first lines differ. It needs no key."""

import wellkept
from wellkept.integrations import mem0

with wellkept.Memory(":memory:", embedder=None) as database:
    memory = mem0.Memory(database)

    added = memory.add("I drink tea", user_id="alice", metadata={"topic": "food"}, infer=False)
    memory_id = added["results"][0]["id"]
    memory.update(memory_id, "I drink green tea")

    for hit in memory.search("What do I drink?", filters={"user_id": "alice"})["results"]:
        print(hit["memory"], hit["metadata"])
    for change in memory.history(memory_id):
        print(change["event"], change["new_memory"])
