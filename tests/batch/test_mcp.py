"""The server, through the real client library."""

import asyncio
import json
from contextlib import suppress

import psutil
import pytest
from batch.helpers import COMMAND, HANG, is_gone, lp, script, wait_until, write

mcp = pytest.importorskip("mcp")


def test_the_tools(tmp_path):
    write(tmp_path, {"ten.lp": lp(), "nine.lp": lp(9), "hang.py": HANG})
    words = [*COMMAND[1:], "mcp", "--unconfined"]
    server = mcp.StdioServerParameters(command=COMMAND[0], args=words, cwd=tmp_path)
    others = set(psutil.Process().children(recursive=True))

    def started():
        return set(psutil.Process().children(recursive=True)) - others

    async def session():
        async with mcp.Client(server, read_timeout_seconds=200) as client:

            async def call(tool, b, fails=False, **options):
                answer = await client.call_tool(tool, {"a": "ten.lp", "b": b, **options})
                assert answer.is_error == fails
                assert json.loads(answer.content[0].text) == answer.structured_content
                return answer.structured_content

            tools = {tool.name: tool for tool in (await client.list_tools()).tools}
            assert tools.keys() == {"check", "cuts", "recheck"}
            assert tools["recheck"].input_schema["required"] == ["a", "b", "certificate"]

            assert (await call("check", "ten.lp", certificate="proof"))["verdict"] == "proved"
            assert (await call("recheck", "ten.lp", certificate="proof"))["verdict"] == "proved"
            assert (await call("recheck", "nine.lp", certificate="proof"))["verdict"] == "rejected"
            assert (await call("check", "nine.lp"))["counterexample"]["violates"] == ["wood"]
            assert (await call("cuts", "nine.lp"))["cuts"][0]["effect"] == "cuts-optimum"
            assert "absent.lp" in (await call("check", "absent.lp", True))["message"]
            assert "timeout" in (await call("cuts", "ten.lp", True, timeout=-1))["message"]
            refusal = await call("check", "ten.lp", True, certificate="nine.lp")
            assert "not overwritten" in refusal["message"]

            rows = "".join(f" chairs + {k} desks <= {10 * k}\n" for k in range(2, 62))
            long = await call("check", {"format": "lp", "text": lp().replace("End", rows + "End")})
            assert (len(long["differences"]), "50 of 60" in long["notes"][-1]) == (50, True)

            terms = " + ".join(f"item_{k}" for k in range(3000))
            a, b = (
                {"format": "lp", "text": f"min\n{terms}\nst\n{terms} >= {k}\nend"} for k in (1, 2)
            )
            wide = await call("check", b, a=a)
            assert wide["counterexample"]["violations"][0]["text"].endswith(">= 2")
            assert len(json.dumps(wide)) < 40_000

            many = "".join(f" chairs + {k} desks <= {999 * k}\n" for k in range(2, 200))
            text = lp().replace("End", f"{many} last: chairs + desks <= 0\nEnd")
            judged = await call("cuts", {"format": "lp", "text": text})
            assert (judged["cuts"][0]["name"], "of 199" in judged["notes"][-1]) == ("last", True)

            misspelt = {"a": "ten.lp", "b": "ten.lp", "same_objectives": True}
            assert (await client.call_tool("check", misspelt)).is_error
            assert '"format"' in (await call("check", lp(), True))["message"]
            broken = await call("check", {"format": "lp", "text": "max\nx <= <="}, True)
            assert broken["message"].startswith("b.lp, line")

            hanging = asyncio.create_task(call("check", "hang.py", timeout=500))
            await asyncio.to_thread(wait_until, lambda: len(started()) > 3)
            busy = started() - set(psutil.Process().children())
            noisy = {"format": "py", "text": script(before="print('not JSON')")}
            assert (await call("check", noisy))["verdict"] == "proved"
            hanging.cancel()
            with suppress(asyncio.CancelledError):
                await hanging
            await asyncio.to_thread(wait_until, lambda: all(map(is_gone, busy)))
            assert (await call("check", "ten.lp"))["verdict"] == "proved"
            return started()

    left = asyncio.run(session())
    wait_until(lambda: all(map(is_gone, left)))
