from tests.cli.in_process import cli, cli_json


def test_list_and_show(alice, url):
    alice.files.write("notes/a.md", "first")
    alice.files.write("notes/a.md", "[bold]second\x1b[2J\n")
    where = ("--db", url, "--user", "alice")
    (listed,) = cli_json("files", "list", *where)
    assert (listed["path"], listed["version"]) == ("/memories/notes/a.md", 2)
    assert cli("files", "show", "notes/a.md", *where).stdout == "[bold]second\ufffd[2J\n"
    assert cli_json("files", "show", "notes/a.md", "--version", 1, *where)["text"] == "first"
    missing = cli("files", "show", "none.md", *where)
    assert (missing.returncode, "no file at that path" in missing.stderr) == (1, True)
