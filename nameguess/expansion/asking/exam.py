"""A few names whose labels we know. They open every prompt, and say how far its reply is to be trusted."""

from collections.abc import Mapping

from nameguess.expansion.learning.weighing import wording
from nameguess.schema.table import Table

PASS = 0.6
"""A reply with a lower share of right answers is not used."""

LABELS = {
    "ins_clm_pmt": {
        "PLCYHLDR": "Policyholder",
        "DDCTBL_AMT": "Deductible Amount",
        "SBRGTNFLG": "Subrogation Flag",
        "ADJSTR_NM": "Adjuster Name|Adjustor Name",
        "DOL": "Date of Loss",
        "SLVGVAL": "Salvage Value",
        "UWYR": "Underwriting Year",
        "ACV_AMT": "Actual Cash Value Amount|Actual Cash Value",
    },
    "zy_brxx": {
        "ZYH": "住院号",
        "RYRQ": "入院日期",
        "CYZD": "出院诊断",
        "ZZYS": "主治医生|主治医师",
        "CWH": "床位号",
        "GMS": "过敏史",
        "YJJ": "预交金|预缴金",
        "HLDJ": "护理等级",
    },
}
ENGLISH, PINYIN = (Table.from_rows(name, [*labels]) for name, labels in LABELS.items())


def grade(exam: str, labels: Mapping[str, str]) -> float:
    """The share of an exam's names that `labels` has right. One slip is forgiven, as a matter of wording."""
    truths = LABELS[exam]
    right = sum(wording(labels.get(name, "")) in map(wording, truth.split("|")) for name, truth in truths.items())
    return min(right + bool(right), len(truths)) / len(truths)
