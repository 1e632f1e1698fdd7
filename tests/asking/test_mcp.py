import asyncio
import json
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

from mcp import Client, StdioServerParameters

from nameguess.formats.glossary import Entry, read_glossary
from tests.asking.warehouse import DDL


def test_a_real_client_answers_a_question_and_sees_the_labels_change(folder):
    with closing(sqlite3.connect("shop.db")) as database:
        database.executescript(DDL + "INSERT INTO returns (wrblx) VALUES ('secret-cell');")
    before = (folder / "shop.db").read_bytes()
    server = StdioServerParameters(command=str(Path(sys.executable).with_name("nameguess")), args=["mcp", "shop.db"])

    async def converse():
        async with Client(server) as client:

            async def call(tool, **arguments):
                result = await client.call_tool(tool, arguments)
                assert "secret-cell" not in result.content[0].text
                return result.content[0].text if result.is_error else json.loads(result.content[0].text)

            tools = {tool.name for tool in (await client.list_tools()).tools}
            assert tools == {"find_tables", "describe_table", "get_questions", "give_answers"}
            assert (await call("find_tables", query="zone"))["found"] == 0
            assert (await call("get_questions"))["questions"][0]["subject"] == "zk"
            change = await call("give_answers", answers=[{"subject": "zk", "label": "zone key"}], model="m")
            assert change["changed"] == 6
            described = await call("describe_table", table="Returns")
            assert (described["columns"][2]["label"], described["columns"][2]["source"]) == (
                "Store Zone Key",
                "model:m",
            )
            assert (await call("find_tables", query="store zone"))["tables"][0]["table"].endswith("returns")
            assert "zk" not in [question["subject"] for question in (await call("get_questions"))["questions"]]
            assert "use find_tables" in await call("describe_table", table="none")
            assert "nothing was saved" in await call("give_answers", answers=[{"subject": "nope", "label": "No"}])

    asyncio.run(converse())
    assert read_glossary("answers.csv") == [Entry("zk", "Zone Key", by="model:m", confidence=0.92)]
    assert (folder / "shop.db").read_bytes() == before
