import subprocess

from conformance.doors.cli import CliDoor, reply_of


async def test_explain_takes_a_name_or_a_path_from_where_the_user_stands(served):
    async with CliDoor(served.url, served.token("ana")) as door:
        subprocess.run(["git", "init", "--quiet", str(door.folder)], check=True)
        (src := door.folder / "src").mkdir()
        (src / "login.py").touch()
        made = await door.call(
            "create", goal="Fix", name="v1.2", changed_files=["src/login.py"], blockers=["No key\n\x1b[2Jat all"]
        )
        assert reply_of(await door.run("explain", "v1.2", "--json"))["code"] == made["code"]
        assert reply_of(await door.run("explain", "login.py", "--json", folder=src))["file"] == "src/login.py"

        shown = (await door.run("explain", str(src))).stdout
        assert f"  - [uncommitted] src/login.py\n    {made['code']} v1 changed_files[0], ana" in shown
        assert "Which tests passed? Nothing is known about any test run." in shown
        assert "[open] No key " in shown
        assert "\x1b" not in shown
