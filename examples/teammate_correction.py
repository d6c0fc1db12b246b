"""A correction by one user reaches a teammate's next run. It needs no key and no download.

The "agent" is a few lines of code, so that what memory changes is plain to see. A model would
read the same correction in `scope.context(invoice)`, which is printed at the end.
"""

import tempfile
from pathlib import Path

from wellkept import Memory, Scope


def categorise(scope: Scope, invoice: str) -> str:
    """Guess, unless someone has corrected a case like this."""
    for correction in scope.corrections.recall(invoice):
        if correction.field == "category":
            return correction.corrected
    return "Office supplies"


def main(database: Path) -> None:
    with Memory(database, embedder=None) as memory:
        alice = memory.user("alice", agent="bookkeeper")
        invoice = "Nimbus invoice 4471: cloud hosting for March, paid from account 55-1029"
        guess = categorise(alice, invoice)
        print(f"Alice's run: {guess}")
        alice.corrections.record(
            input=invoice,
            field="category",
            original=guess,
            corrected="IT services",
            reason="Hosting is not stationery.",
            entity_key="Nimbus",
        )

    with Memory(database, embedder=None) as memory:  # later, and perhaps in another process
        bob = memory.user("bob", agent="bookkeeper")
        invoice = "Nimbus invoice 4502: cloud hosting for April"
        print(f"Bob's run: {categorise(bob, invoice)}")
        print(f"Bob's run on another case: {categorise(bob, 'Two boxes of pencils')}")
        print(f"Alice's input, as Bob sees it: {bob.corrections.list()[0].input}")
        print(bob.context(invoice))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder) / "memory.db")
