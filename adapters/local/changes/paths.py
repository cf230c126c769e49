"""Which paths may be written at all, and which are run by some tool without anyone asking."""

import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

# Any file or folder of such a name, at any depth.
_RUN_BY_TOOLS = re.compile(
    r"""\.(?: claude.* | codex | gemini | cursor.* | opencode | copilot | devin | grok | kimi.* | windsurf.* | agents?
          | aider.* | cline.* | roo.* | continue | kiro | qwen | amazonq | factory | handoff.* | mcp\.json
          | vscode | idea | zed | vs | run | devcontainer.* | gitpod.* | dir-locals.*\.el | exrc | n?vimrc | nvim.*
          | lazy\.lua | envrc.* | direnv | env | r?tx\.toml | mise.* | (?:ba|z)shrc | (?:bash_|z)?profile | rprofile
          | husky.* | git-?hooks | hooks | pre-commit-.* | lefthook.* | lintstaged.* | overcommit.*
          | gitattributes | gitmodules | gitconfig | lfsconfig | github | gitlab-ci.* | circleci
          | npmrc | yarnrc.* | yarn | pnpmfile.* | cargo | mvn | venv )
      | (?:agents|claude|gemini)(?:\.\w+)?\.md | opencode\.jsonc? | mcp(?:_config)?\.json | .*\.code-workspace
      | git-?hooks | lefthook.* | mise(?:\.\w+)*\.toml | node_modules | (?:site|user)customize\.py | .*\.pth""",
    re.VERBOSE,
)
_SHORT_NAME = re.compile(r"[^.]{1,6}~\d+(?:\.[^.]{1,3})?")  # On Windows it may stand for any longer name.


def _names(path: str) -> list[str]:
    """A path's parts as the most forgiving file system reads them: macOS skips invisible characters, and Windows
    skips a stream's name and closing dots and spaces."""
    visible = "".join(char for char in unicodedata.normalize("NFKC", path) if unicodedata.category(char) != "Cf")
    return [name.partition(":")[0].rstrip(". ") for name in re.split(r"[/\\]", visible.casefold())]


def fault_of(path: str) -> str | None:
    """Why no checkout may be given this path."""
    names = _names(path)
    if "" in names or re.match(r"[A-Za-z]:", path):
        return "leads outside the repository"
    return "is inside .git" if any(re.fullmatch(r"\.git|git~\d+", name) for name in names) else None


def folders_of(path: str) -> list[str]:
    """Outermost first."""
    return [str(folder) for folder in reversed(PurePosixPath(path).parents[:-1])]


def is_link(place: Path) -> bool:
    """Also true of a Windows junction."""
    direct = os.path.join(os.path.realpath(place.parent), place.name)
    return os.path.islink(place) or os.path.normcase(os.path.realpath(place)) != os.path.normcase(direct)


def is_within(place: Path, folder: Path) -> bool:
    inner, outer = (_names(os.path.realpath(each)) for each in (place, folder))
    return inner[: len(outer)] == outer


def runs_by_itself(path: str) -> bool:
    # A file called HEAD can make its folder a repository, whose settings git then obeys.
    names = _names(path)
    return names[-1] == "head" or any(_RUN_BY_TOOLS.fullmatch(name) or _SHORT_NAME.fullmatch(name) for name in names)


def run_from(root: Path, hooks: Path, tracked_links: Iterable[str]) -> list[Path]:
    """The places that run in this checkout under other names: its hook folder, and what links to such files lead to."""
    links = [root / path for path in (*tracked_links, *os.listdir(root)) if runs_by_itself(path)]
    return [hooks, *filter(is_link, links), *(filter(is_link, hooks.iterdir()) if hooks.is_dir() else ())]
