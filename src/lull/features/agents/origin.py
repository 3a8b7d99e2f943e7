"""Where a run or a command is running, as client/origin.py reports it."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from lull import limits
from lull.client.origin import MOST_ANCESTORS, MOST_TERMINALS
from lull.client.process_table import ProcessTable, name_this_machine

_Word = Annotated[str, Field(max_length=limits.URL_CHARS, pattern=r"^[^\x00-\x1f]*$")]


class Terminal(BaseModel):
    model_config = ConfigDict(extra="forbid")

    pids: list[int] = Field([], max_length=MOST_ANCESTORS, description="Its ancestors, the nearest first.")
    tmux: _Word = Field("", description="The server's socket.")
    pane: _Word = ""
    window: _Word = Field("", description="WINDOWID, which may have been inherited from another window.")
    app: _Word = Field("", description="The bundle id, on macOS.")
    agent_pid: int | None = None
    agent_started: _Word = ""
    is_elsewhere: bool = Field(False, description="Its agent was started in another folder than the run's.")


class Origin(BaseModel):
    model_config = ConfigDict(extra="forbid")

    machine: _Word
    terminals: list[Terminal] = Field([], max_length=MOST_TERMINALS, description="Several if it may be any of them.")
    folder: _Word = ""
    transcript: _Word = ""

    @property
    def is_here(self) -> bool:
        return self.machine == name_this_machine()

    def has_died(self, table: ProcessTable) -> bool:
        """False where the agent's process is not known."""
        if not self.is_here:
            return True  # It was here when it was reported, so the machine has restarted.
        for terminal in self.terminals:
            if terminal.agent_pid is None:
                return False
            if (process := table.get(terminal.agent_pid)) and process.started == terminal.agent_started:
                return False
        return bool(self.terminals)
