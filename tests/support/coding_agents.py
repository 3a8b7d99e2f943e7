"""The real Claude Code, Codex and Gemini CLI, as scripts/test-agents installs them, with a home of their own."""

import json
import os
import shutil
import socket
from pathlib import Path

KEY = "made-up-key-0123456789abcdefghij"
CODEX_CONFIG = """model = "scripted"
model_provider = "scripted"
approval_policy = "on-request"
sandbox_mode = "read-only"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.scripted]
name = "scripted"
base_url = "{model}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"
"""
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}, "folderTrust": {"enabled": False}},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "privacy": {"usageStatisticsEnabled": False},
    "model": {"name": "gemini-2.5-flash"},
}


class CodingAgents:
    def __init__(self, home, model, projects):
        assert [name for _, name in socket.if_nameindex()] == ["lo"], "run scripts/test-agents, which has no network"
        self.programs = Path(os.environ["LULL_TEST_AGENTS"], "node_modules/.bin")
        self.environment = {
            "HOME": home,
            "PATH": f"{self.programs}:{Path(shutil.which('node')).parent}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
            "ANTHROPIC_BASE_URL": model,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "DISABLE_AUTOUPDATER": "1",
            "SCRIPTED_KEY": KEY,
            "GOOGLE_GEMINI_BASE_URL": model,
            "GEMINI_API_KEY": KEY,
        }
        for folder in (*projects, home / ".claude", home / ".codex", home / ".gemini"):
            folder.mkdir(parents=True)
        first_run = {
            "hasCompletedOnboarding": True,
            "customApiKeyResponses": {"approved": [KEY[-20:]]},
            "projects": {str(folder): {"hasTrustDialogAccepted": True} for folder in projects},
        }
        (home / ".claude.json").write_text(json.dumps(first_run))
        trusted = "".join(f'\n[projects."{folder}"]\ntrust_level = "trusted"\n' for folder in projects)
        (home / ".codex/config.toml").write_text(CODEX_CONFIG.format(model=model) + trusted)
        (home / ".gemini/settings.json").write_text(json.dumps(GEMINI_SETTINGS))

    @property
    def only_their_environment(self):
        """The start of a command."""
        return ("env", "-i", *(f"{name}={value}" for name, value in self.environment.items()))
