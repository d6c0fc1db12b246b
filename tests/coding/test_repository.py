import subprocess

from tests.cli.in_process import cli
from wellkept._hooks.repository import find_repository


def git(folder, *arguments):
    identity = ["-c", "user.name=t", "-c", "user.email=t@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def project(folder):
    return find_repository(folder).project


def made(folder):
    folder.mkdir(parents=True)
    return folder


def test_subfolders_worktrees_and_links_are_one_project(shop, tmp_path):
    git(shop, "commit", "--allow-empty", "-m", "first")
    git(shop, "worktree", "add", tmp_path / "feature")
    (tmp_path / "link").symlink_to(made(shop / "src/cart"))
    (shop / "src/package.json").touch()
    places = [shop / "src/cart", made(tmp_path / "feature/docs"), tmp_path / "link", shop / "gone"]
    assert {project(place) for place in places} == {project(shop)}
    assert find_repository(tmp_path / "feature/docs").checkout == tmp_path / "feature"
    assert cli("project", tmp_path / "feature").stdout == f"{project(shop)}\n"

    (shop / ".wellkept-off").touch()
    assert all(find_repository(place).is_opted_out for place in places)


def test_the_worktrees_of_a_bare_repository_are_one_project(shop, tmp_path):
    git(shop, "commit", "--allow-empty", "-m", "first")
    git(tmp_path, "clone", "--bare", shop, "store.git")
    for name in ("a", "b"):
        git(tmp_path / "store.git", "worktree", "add", tmp_path / name)
    assert project(tmp_path / "a") == project(tmp_path / "b") != project(shop)


def test_folders_of_one_name_and_nested_repositories_differ(shop, tmp_path):
    others = [made(tmp_path / "other/shop"), made(shop / "vendor/shop")]
    for other in others:
        git(other, "init")
    projects = {project(place) for place in (shop, *others, made(tmp_path / "plain/shop"))}
    assert len(projects) == 4 and all(name.startswith("shop-") for name in projects)


def test_without_git_a_project_file_marks_the_top(home):
    git(home, "init")  # dotfiles
    (made(home / "tool") / "pyproject.toml").touch()
    assert project(made(home / "tool/src")) == project(home / "tool")
    assert len({project(home), project(home / "tool"), project(made(home / "notes"))}) == 3
