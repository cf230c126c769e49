import shlex

import pytest

from handoff.adapters.common.shells import windows_command
from handoff.adapters.harnesses.setup.launcher import is_our_hook
from handoff.gateway.base.errors import Misconfigured


@pytest.mark.parametrize("folder", ["Zoë", "Ana Lee", "O'Neil", "R&D (x86)", "a;b"])
@pytest.mark.parametrize("ending", ["", "; exit 0"])
def test_a_windows_command_suits_git_bash_and_is_known_as_ours(folder, ending):
    words = [rf"C:\{folder}\handoff.exe", "hook", "copilot", "preToolUse", "--home", rf"D:\{folder}"]
    command = windows_command(words)
    assert command.startswith("C:/")
    assert shlex.split(command) == [word.replace("\\", "/") for word in words]
    assert is_our_hook(command + ending)
    assert not is_our_hook(f"{command} && mine")


@pytest.mark.parametrize("folder", ["$x", "%x%", "`x", "\u201cx"])
def test_a_path_that_a_shell_would_expand_is_refused(folder):
    with pytest.raises(Misconfigured, match="a Windows shell would act on it"):
        windows_command([rf"C:\{folder}\handoff.exe", "hook", "codex"])
