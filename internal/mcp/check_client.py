"""Calls `exemplar mcp` through the official Python client. Usage: check_client.py EXEMPLAR"""

import asyncio
import sys
import tempfile
from pathlib import Path

from mcp import ClientSession, StdioServerParameters, stdio_client
from mcp.types import TextContent

TESTS = "from shop import tax\n\ndef test_tax():\n    assert tax(10) == 11\n"
REPORT = """<testsuite><testcase classname="test_shop" name="test_tax">
<failure message="assert 12 == 11"/></testcase></testsuite>"""


async def select(session: ClientSession, **arguments: str) -> tuple[str, bool]:
    result = await session.call_tool("select_tests", {"source": "shop.py", "function": "tax", **arguments})
    content = result.content[0]
    assert isinstance(content, TextContent)
    return content.text, result.is_error


async def check(exemplar: str, root: Path) -> None:
    (root / "test_shop.py").write_text(TESTS)
    (root / "junit.xml").write_text(REPORT)
    server = StdioServerParameters(command=exemplar, args=["mcp", "--root", str(root)])
    async with stdio_client(server) as (read, write), ClientSession(read, write) as session:
        await session.initialize()
        (tool,) = (await session.list_tools()).tools
        assert tool.input_schema["required"] == ["source", "function"], tool.input_schema

        text, failed = await select(session)
        assert not failed and text.startswith("tax(10) == 11\n") and "test_shop.py:4" in text, text
        text, failed = await select(session, report="junit.xml")
        assert not failed and "attempt gave 12" in text, text
        text, failed = await select(session, function="nothing")
        assert failed and "no function is named nothing" in text, text


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(check(sys.argv[1], Path(folder)))
    print("The official client works.")
