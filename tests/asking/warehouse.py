"""A small schema with short forms that no lexicon has, and a stand-in for a model that knows them."""

import json
import re

from nameguess.expansion.asking import exam
from nameguess.schema.table import Table
from tests.models.loopback import reply

COLUMNS = {
    "orders": ["order_zk", "customer_zk", "product_zk", "kxnnr", "price", "qzv_date"],
    "returns": ["return_zk", "order_zk", "store_zk", "wrblx", "reason", "qzv_amount"],
}
TABLES = [Table.from_rows(name, names, [["secret-cell"] * len(names)]) for name, names in COLUMNS.items()]
DDL = "".join(f"CREATE TABLE {name} ({' int, '.join(names)} int);\n" for name, names in COLUMNS.items())
KNOWN = {
    "zk": "Zone Key",
    "kxnnr": "Buyer Number",
    "wrblx": "Warble Index",
    "qzv_date": "Quiz Visit Date",
    "qzv_amount": "Quiz Visit Amount",
}
EXAM = {name: label.split("|")[0] for labels in exam.LABELS.values() for name, label in labels.items()}


def asked(prompt):
    return dict(re.findall(r"(?m)^(\d+) (\w+)", prompt.partition("<schema>\n")[2]))


def lines(prompt, known=KNOWN | EXAM):
    return [f"{number} {known[name]}" for number, name in asked(prompt).items() if name in known]


def prompt_of(request):
    return request.body["messages"][-1]["content"]


def good_model(request):
    return reply(json.dumps({"lines": lines(prompt_of(request))}))
