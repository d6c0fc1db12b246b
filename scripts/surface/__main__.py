import sys

from scripts.surface import reference, snapshot

now = snapshot.lines()
if breaks := snapshot.breaks(snapshot.FILE.read_text(encoding="utf-8").splitlines(), now):
    sys.exit("This would break programs:\n" + "\n".join(breaks))
snapshot.FILE.write_text("\n".join(now) + "\n", encoding="utf-8")
reference.FILE.write_text(reference.page(), encoding="utf-8")
