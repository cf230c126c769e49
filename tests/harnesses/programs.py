"""How each coding agent is pointed at a scripted model, and what its model calls the tools.

Nothing here knows where Handoff is installed: that is left to `handoff setup`.
"""

import json
import re
import subprocess
from contextlib import contextmanager

from tests.support.scripted_model import Say, Use, text_of

KEY = "not-a-real-key"


def _send(process, **message):
    print(json.dumps(message), file=process.stdin, flush=True)


class ClaudeCode:
    name, command = "claude-code", "claude"
    installed_at = "node_modules/@anthropic-ai/claude-code-*/claude"
    settings_file, settings = ".claude/settings.json", json.dumps({"includeCoAuthoredBy": False})

    def session(self, url, prompt):
        return ["claude", "-p", prompt, "--allowedTools", "Bash,Write,mcp__handoff"], {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1",
            "DISABLE_TELEMETRY": "1",
            "DISABLE_AUTOUPDATER": "1",
        }

    def call(self, tool, **arguments):
        return Use(f"mcp__handoff__{tool}", arguments)

    def shell(self, command):
        return Use("Bash", {"command": command})

    def write(self, path, line):
        return Use("Write", {"file_path": str(path), "content": line + "\n"})

    def plan(self, done, pending):
        return [
            Use("TaskCreate", {"subject": done, "description": done}),
            Use("TaskCreate", {"subject": pending, "description": pending}),
            Use("TaskUpdate", {"taskId": "1", "status": "completed"}),
        ]

    def propose(self, plan):
        def write(request):
            return Use("Write", {"file_path": re.search(r"/\S+/plans/\S+\.md", text_of(request))[0], "content": plan})

        return [write, Use("ExitPlanMode", {})]

    def approve_plan(self, machine, url, prompt):
        """Runs a session that begins in plan mode, and says yes to its plan as an editor does for its user."""
        _, variables = self.session(url, prompt)
        command = ["claude", "-p", "--verbose", "--permission-mode", "plan", "--permission-prompt-tool", "stdio"]
        command += ["--input-format", "stream-json", "--output-format", "stream-json"]
        with machine.started(command, variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            _send(process, type="user", message={"role": "user", "content": prompt})
            for said in map(json.loads, process.stdout):
                if said["type"] == "control_request":
                    allowed = {"behavior": "allow", "updatedInput": said["request"]["input"]}
                    response = {"subtype": "success", "request_id": said["request_id"], "response": allowed}
                    _send(process, type="control_response", response=response)
                elif said["type"] == "result":
                    process.stdin.close()


class Codex:
    """With a current model, which calls every tool from JavaScript."""

    name = command = "codex"
    installed_at = "node_modules/.bin/codex"
    settings_file = ".codex/config.toml"
    settings = """\
model = "gpt-6.2-sol"
check_for_update_on_startup = false

[analytics]
enabled = false

[tools.update_plan]
enabled = true

[features]
plugins = false # They are fetched at every start.
"""

    def session(self, url, prompt):
        command = ["codex", "exec", "--sandbox", "workspace-write", *self._provider(url), prompt]
        return command, {"SCRIPTED_KEY": KEY}

    def call(self, tool, **arguments):
        return self._script(f"mcp__handoff__{tool}", arguments)

    def shell(self, command):
        return self._script("exec_command", {"cmd": command, "login": False})

    def write(self, path, line):
        return self._script("apply_patch", f"*** Begin Patch\n*** Add File: {path.name}\n+{line}\n*** End Patch")

    def plan(self, done, pending):
        steps = [{"step": done, "status": "completed"}, {"step": pending, "status": "pending"}]
        return [self._script("update_plan", {"plan": steps})]

    def approve_hooks(self, machine):
        """Stores what Codex stores when someone approves the hooks that it lists at launch."""
        with self._server(machine) as (ask, _):
            [listed] = ask("hooks/list", cwds=[str(machine.project)])["data"]
            trusted = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listed["hooks"]}
            assert trusted, listed
            ask("config/batchWrite", edits=[{"keyPath": "hooks.state", "value": trusted, "mergeStrategy": "upsert"}])

    def propose(self, plan):
        return [Say(f"<proposed_plan>\n{plan}\n</proposed_plan>")]

    def approve_plan(self, machine, url, prompt):
        """Runs a turn in plan mode, and then the one that Codex's terminal starts at "Yes, implement this plan"."""
        with self._server(machine, *self._provider(url)) as (ask, heard):
            thread = ask("thread/start", cwd=str(machine.project), sandbox="workspace-write")
            for mode, text in (("plan", prompt), ("default", "Implement the plan.")):
                turn = {"collaborationMode": {"mode": mode, "settings": {"model": thread["model"]}}}
                ask("turn/start", threadId=thread["thread"]["id"], input=[{"type": "text", "text": text}], **turn)
                next(said for said in heard if said.get("method") == "turn/completed")

    @contextmanager
    def _server(self, machine, *options):
        command, pipes = ["codex", *options, "app-server"], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with machine.started(command, {"SCRIPTED_KEY": KEY}, **pipes) as server:
            heard = map(json.loads, server.stdout)

            def ask(method, **params):
                _send(server, id=method, method=method, params=params)
                return next(reply for reply in heard if reply.get("id") == method)["result"]

            ask("initialize", clientInfo={"name": "tests", "version": "1"}, capabilities={"experimentalApi": True})
            yield ask, heard

    def _provider(self, url):
        provider = f'{{name="scripted", base_url="{url}/v1", env_key="SCRIPTED_KEY", wire_api="responses"}}'
        return ["-c", "model_provider=scripted", "-c", f"model_providers.scripted={provider}"]

    def _script(self, tool, argument):
        return Use("exec", f"text(await tools.{tool}({json.dumps(argument)}))")


class Gemini:
    name = command = "gemini"
    installed_at = "node_modules/.bin/gemini"
    settings_file = ".gemini/settings.json"
    settings = json.dumps(
        {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
    )

    def session(self, url, prompt):
        return ["gemini", "-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", prompt], {
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_API_KEY": KEY,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }

    def call(self, tool, **arguments):
        return Use(f"mcp_handoff_{tool}", arguments)

    def shell(self, command):
        return Use("run_shell_command", {"command": command})

    def write(self, path, line):
        return Use("write_file", {"file_path": str(path), "content": line + "\n"})

    def plan(self, done, pending):
        todos = [{"description": done, "status": "completed"}, {"description": pending, "status": "pending"}]
        return [Use("write_todos", {"todos": todos})]


class Copilot:
    name = command = "copilot"
    installed_at = "node_modules/@github/copilot-*/copilot"
    settings_file, settings = ".copilot/settings.json", "{}"

    def session(self, url, prompt):
        return ["copilot", "-p", prompt, "--allow-all-tools"], {
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            "COPILOT_MODEL": "gpt-4.1",
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
        }

    def call(self, tool, **arguments):
        return Use(f"handoff-{tool}", arguments)

    def shell(self, command):
        return Use("bash", {"command": command, "description": "Run it"})

    def write(self, path, line):
        return Use("create", {"path": str(path), "file_text": line + "\n"})

    def plan(self, done, pending):
        rows = f"('a', '{done}', 'done'), ('b', '{pending}', 'pending')"
        return [Use("sql", {"description": "Plan", "query": f"INSERT INTO todos (id, title, status) VALUES {rows}"})]


class Opencode:
    name = command = "opencode"
    installed_at = "node_modules/opencode-*/bin/opencode"
    settings_file, settings = ".config/opencode/opencode.json", json.dumps({"autoupdate": False, "share": "disabled"})

    def session(self, url, prompt):
        options = {"baseURL": f"{url}/v1", "apiKey": KEY}
        provider = {"npm": "@ai-sdk/openai-compatible", "options": options, "models": {"model": {}}}
        return ["opencode", "run", prompt], {
            "OPENCODE_CONFIG_CONTENT": json.dumps({"model": "scripted/model", "provider": {"scripted": provider}}),
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
            "npm_config_offline": "true",
        }

    def call(self, tool, **arguments):
        return Use(f"handoff_{tool}", arguments)

    def shell(self, command):
        return Use("bash", {"command": command, "description": "Run it"})

    def write(self, path, line):
        return Use("write", {"filePath": str(path), "content": line + "\n"})

    def plan(self, done, pending):
        todos = [{"content": done, "status": "completed"}, {"content": pending, "status": "pending"}]
        return [Use("todowrite", {"todos": [todo | {"priority": "high"} for todo in todos]})]


class Grok:
    name = command = "grok"
    installed_at = "node_modules/@xai-official/grok-*/bin/grok.br"
    settings_file = ".grok/config.toml"
    settings = """\
[features]
remote_fetch = false
telemetry = false

[models]
default = "scripted"
max_retries = 0
"""

    def session(self, url, prompt):
        return ["grok", "--always-approve", "-p", prompt], {
            "GROK_MODELS_BASE_URL": f"{url}/v1",
            "GROK_XAI_API_BASE_URL": f"{url}/v1",
            "GROK_CLI_CHAT_PROXY_BASE_URL": f"{url}/v1",
            "XAI_API_KEY": KEY,
            "GROK_DISABLE_AUTOUPDATER": "1",
        }

    def call(self, tool, **arguments):
        return Use("use_tool", {"tool_name": f"handoff__{tool}", "tool_input": arguments})

    def shell(self, command):
        return Use("run_terminal_command", {"command": command, "description": "Run it"})

    def write(self, path, line):
        return Use("write", {"file_path": str(path), "content": line + "\n"})

    def plan(self, done, pending):
        todos = [
            {"id": "a", "content": done, "status": "pending"},
            {"id": "b", "content": pending, "status": "pending"},
        ]
        return [Use("todo_write", {"todos": todos}), Use("todo_write", {"todos": [{"id": "a", "status": "completed"}]})]


class Kimi:
    name = command = "kimi"
    installed_at = "node_modules/.bin/kimi"
    settings_file, settings = ".kimi-code/config.toml", ""

    def session(self, url, prompt):
        return ["kimi", "-p", prompt], {
            "KIMI_MODEL_NAME": "scripted",
            "KIMI_MODEL_PROVIDER_TYPE": "openai",
            "KIMI_MODEL_BASE_URL": f"{url}/v1",
            "KIMI_MODEL_API_KEY": KEY,
            "KIMI_LOOP_MAX_ATTEMPTS_PER_STEP": "1",
            "KIMI_DISABLE_TELEMETRY": "1",
            "KIMI_CODE_NO_AUTO_UPDATE": "1",
            "KIMI_CODE_MODEL_CATALOG_REFRESH_ON_START": "0",
        }

    def call(self, tool, **arguments):
        return Use(f"mcp__handoff__{tool}", arguments)

    def shell(self, command):
        return Use("Bash", {"command": command})

    def write(self, path, line):
        return Use("Write", {"path": str(path), "content": line + "\n"})

    def plan(self, done, pending):
        return [
            Use("TodoList", {"todos": [{"title": done, "status": "done"}, {"title": pending, "status": "pending"}]})
        ]


CLAUDE_CODE, CODEX, GEMINI, COPILOT, OPENCODE = ClaudeCode(), Codex(), Gemini(), Copilot(), Opencode()
GROK, KIMI = Grok(), Kimi()
