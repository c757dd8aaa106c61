"""The MCP server: which tools it has, and what a client may assume of each."""

from mcp.server import MCPServer
from mcp.types import ToolAnnotations

from memguard import __version__
from memguard.agent.tools import Memory

_INSTRUCTIONS = (
    "The team's memory of this repository. Call start_session first, unless you have its index "
    "already, and read the notes that bear on your task. After you have changed code, `check` "
    "tells which notes need mending."
)
_READS = ToolAnnotations(read_only_hint=True, open_world_hint=False)
_ADDS = ToolAnnotations(read_only_hint=False, destructive_hint=False, open_world_hint=False)
# The protocol calls every change destructive that does more than add.
_REPLACES = ToolAnnotations(
    read_only_hint=False, destructive_hint=True, idempotent_hint=True, open_world_hint=False
)


def serve_nothing() -> None:
    """A client reports a server that exits as broken, so this one stays and offers no tool."""
    MCPServer("memguard", version=__version__, log_level="WARNING").run("stdio")


def serve(folder: str, read_only: bool) -> None:
    memory = Memory(folder)
    server = MCPServer(
        "memguard", instructions=_INSTRUCTIONS, version=__version__, log_level="WARNING"
    )
    server.tool(annotations=_READS)(memory.start_session)
    server.tool(annotations=_READS)(memory.search)
    server.tool(annotations=_READS)(memory.read)
    server.tool(annotations=_READS)(memory.check)
    if not read_only:
        server.tool(annotations=_ADDS)(memory.save)
        server.tool(annotations=_REPLACES)(memory.update)
        server.tool(annotations=_REPLACES)(memory.retire)
    server.run("stdio")
