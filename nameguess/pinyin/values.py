"""The words that a column's values call for: 18 digits are an ID card's number, whatever else `sfz` may spell."""

import re

from nameguess.pinyin.lexicon import ChineseLexicon
from nameguess.pinyin.script import has_chinese
from nameguess.ranking.values import KINDS, value_kind
from nameguess.schema.table import Column

_DAY = r"(?:19|20)\d\d(?:0[1-9]|1[0-2])[0-3]\d"
_BY_PATTERN = {
    rf"\d{{6}}{_DAY}\d{{3}}[\dXx]": "身份证 证件 身份 号码",
    r"(?:\+?86[- ]?)?1[3-9]\d{9}|0\d{2,3}-\d{7,8}": "手机 电话 联系 号码",
    r"[159Y][1-39]\d{6}[0-9A-Z]{10}": "信用 代码 纳税人 税号",
    rf"{_DAY}|\d{{4}}年\d\d?月.*": "日期 时间 年月",
    r"\S+@\S+\.\w+": "邮箱 邮件",
    r"[男女]性?": "性别",
    r"[是否有无]": "是否 有无 标志",
    r"\w{1,4}族": "民族",
    r"[已未离丧][婚异偶]": "婚姻",
    r"[已未待]\w{1,3}": "状态",
    r"[^\W\x00-\x7f][A-Z][A-Z0-9]{5,6}": "车牌 号牌",
    r"[王李张刘陈杨黄赵吴周徐孙马朱胡郭何林罗郑梁谢宋唐许韩冯邓曹彭曾][^\W\x00-\x7f]{1,2}": "姓名 人",
    r".+[省市区县].*[路街道村号].*": "地址 住址 地点",
    r".+(?:公司|医院|大学|学院|银行|中心|局)": "名称 单位 机构",
}
_BY_KIND = {
    "date": "日期 时间",
    "timestamp": "时间 日期",
    "time": "时间",
    "year": "年度 年份 年",
    "flag": "是否 标志",
    "bit": "是否 标志 状态",
    "money": "金额 价格 单价 余额",
    "percent": "比例 率",
    "link": "链接 地址 网址",
}
_PATTERN = re.compile("|".join(f"({pattern})" for pattern in _BY_PATTERN))
_WORDS = list(_BY_PATTERN.values())


def called_for(column: Column, lexicon: ChineseLexicon) -> frozenset[str]:
    """By the pattern that most values have, else by their kind; and the word that they end with (第一医院)."""
    values = [value for value in map(str.strip, column.values) if value][:5]
    patterns = [match.lastindex or 0 for match in map(_PATTERN.fullmatch, values) if match]
    usual = max(patterns, key=patterns.count, default=0)
    if 2 * patterns.count(usual) > len(values):
        cues = _WORDS[usual - 1]
    else:
        cues = "" if (kind := value_kind(column)) is None else _BY_KIND.get(KINDS[kind], "")
    endings = [lexicon.segment(value)[-1] for value in values if has_chinese(value)]
    return frozenset([*cues.split(), *(word for word in endings if len(word) > 1 and not word.isascii())])
