"""Tell a script's dialect from its banner, or from its types and keywords."""

import re

from nameguess.formats.sql.dialects import STANDARD, Dialect, script_dialect

_BANNERS = {"postgres": r"^-- PostgreSQL database", "mysql": r"^-- (MySQL|MariaDB|phpMyAdmin SQL) dump"}
_DECISIVE = {
    "clickhouse": r"\bENGINE ?= ?(\w*MergeTree|Distributed|\w*Log|Kafka|Null)\b|\b(LowCardinality|Nullable|CODEC)\(",
    "teradata": r"\bCREATE (MULTI)?SET\b|\bNOT CASESPECIFIC\b|\bPRIMARY INDEX ?\w* ?\(|^\.LOGON\b|\bNO FALLBACK\b",
    "databricks": r"\bUSING (DELTA|PARQUET|ORC|ICEBERG|HUDI|CSV|JSON)\b(?! ?[(:])|\b(STREAMING|LIVE) TABLE\b",
    "hive": r"\bSTORED (AS|BY) ['\w]|\bROW FORMAT (DELIMITED|SERDE)\b|\bTBLPROPERTIES\b|\bSTRUCT<`?\w+`?:",
    "db2": r"^LABEL ON\b|\bRCDFMT \w|\bCCSID \d|\bORGANIZE BY (ROW|COLUMN)\b|^--#SET TERMINATOR\b|\bDB2LOOK\b",
}
"""Words that outweigh all that their dialects share with others."""
_SIGNS = {
    "sqlite": r"^PRAGMA |\bWITHOUT ROWID\b|\bINTEGER (NOT NULL )?PRIMARY KEY AUTOINCREMENT\b|\bVIRTUAL TABLE\b",
    "tsql": r"^GO[ \t]*$|\[dbo\]|\bdbo\.|\bsp_addextendedproperty\b|\bN?VARCHAR\(MAX\)|\bTABLE \[",
    "oracle": r"\bN?VARCHAR2\b|\bPCTFREE \d",
    "snowflake": r"\bTIMESTAMP_[NL]TZ\b|\(16777216\)|\bNUMBER\(38, ?0\)|\bTRANSIENT TABLE\b",
    "bigquery": r"\b(INT64|FLOAT64)\b|\b(STRUCT|ARRAY)<|\bOPTIONS ?\(\s*description\b",
    "mysql": r"\bENGINE ?=|\bAUTO_INCREMENT\b|\bTABLE (IF NOT EXISTS )?`|^DELIMITER |^[ \t]*KEY \w+ ?\([a-z`]",
    "duckdb": r"\bSTRUCT\(|\bHUGEINT\b",
    "postgres": r"\b(BIG)?SERIAL\b|\b(JSONB|BYTEA|TIMESTAMPTZ|plpgsql)\b|::regclass\b|\bFROM stdin;|\bDO \$",
}
_WEAK = {"mysql": r"[(,.]\s*`\w[^`\n]*`"}
_PROSE = re.compile(r"--(?!#SET| This CLP)[^\n]*|'[^'\n]*'|\"[^\"\n]*\"|#[ \t][^\n]*|(?s:/\*(?!M?!).*?(?:\*/|\Z))")


def dialect_of(text: str, named: str | None) -> Dialect:
    """A dump's banner overrules even the dialect that is `named`, which may be meant for the output."""
    given = script_dialect(named) if named else None
    if dialect := _by(_BANNERS, text[:1000]) or given:
        return dialect
    code = _PROSE.sub("''", text[:200_000])
    decisive = next((name for name, sign in _DECISIVE.items() if re.search(f"(?im){sign}", code)), None)
    return script_dialect(decisive) if decisive else _by(_SIGNS, code) or _by(_WEAK, code) or STANDARD


def _by(patterns: dict[str, str], text: str) -> Dialect | None:
    """The dialect with the most signs in `text`."""
    signs = {name: {found[0].upper() for found in re.finditer(f"(?im){sign}", text)} for name, sign in patterns.items()}
    best = max(signs, key=lambda name: len(signs[name]))
    return script_dialect(best) if signs[best] else None
