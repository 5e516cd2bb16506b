"""The rules by which `predict` reads a cell, as DuckDB expressions.

Each cell is first made text, so it does not matter which type DuckDB gave its column. Where
`predict` would refuse a value, the expression raises an error.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

import duckdb

from replication.extracts import dates, numbers
from replication.extracts.columns import MISSING, ColumnFormat, label_codes
from replication.extracts.expressions import identifier, let, literal
from replication.extracts.plausibility import Fences
from replication.extracts.values import NO, YES, level_key, normalised

_FULL_WIDTH = "".join(map(chr, range(0xFF01, 0xFF5F)))
_DAYS = [
    "%Y-%m-%d",
    "%Y%m%d",
    "%d%b%Y",
    "%d-%b-%Y",
    "%d %b %Y",
    "%d %B %Y",
    "%b %d, %Y",
    "%B %d, %Y",
]
_TIMES = ["", " %H:%M", " %H:%M:%S", ":%H:%M:%S", " %I:%M %p", " %I:%M:%S %p"]
_DATE_SHAPES = [day + time for day in _DAYS for time in _TIMES]


def listed(values: Iterable[str | float | None]) -> str:
    return f"[{', '.join(map(literal, values))}]"


def struct(fields: Mapping[str, str]) -> str:
    lines = ",\n".join(f"  {identifier(name)}: {value}" for name, value in fields.items())
    return f"{{\n{lines}\n}}"


def lookup(table: Mapping[str, str | float | None], key: str) -> str:
    entries = ", ".join(f"{literal(own)}: {literal(value)}" for own, value in table.items())
    return f"(MAP {{{entries}}})[{key}]" if table else "NULL"


def column_text(header: str, levels: list[str]) -> str:
    """A column as text. For labels, it undoes what DuckDB's typing does to T, F or 2."""
    column = identifier(header)
    text, cases = f"{column}::VARCHAR", ""
    words = {"true": ("true", "t", "yes"), "false": ("false", "f", "no")}
    if spelt := {w: level for w in words for level in levels if level.lower() in words[w]}:
        cases += f" WHEN 'BOOLEAN' THEN coalesce({lookup(spelt, text)}, {text})"
    if any(re.fullmatch(r"-?[\d.]+", level) for level in levels):
        cases += rf" WHEN 'DOUBLE' THEN regexp_replace({text}, '\.0$', '')"
    return f"CASE typeof({column}){cases} ELSE {text} END" if cases else text


def cell_steps(missing: list[str]) -> list[str]:
    """Lambdas that, one after another, turn a cell's text into the struct that the others read."""
    narrow = f"translate(text, {literal(_FULL_WIDTH)}, {literal(normalised(_FULL_WIDTH))})"
    own = sorted({" ".join(normalised(word).split()).lower() for word in missing})
    tests = [f"lower(text) IN {listed(sorted(MISSING.union(own)))}"]
    if own:
        tests.append(rf"regexp_replace(text, '^(-?\d+)[.,]0+$', '\1') IN {listed(own)}")
    if decimals := [float(word) for word in own if re.fullmatch(r"-?\d*\.\d+", word)]:
        tests.append(f"TRY_CAST(text AS DOUBLE) IN {listed(decimals)}")
    # DuckDB's regular expressions cannot look behind.
    unit = literal(numbers.UNIT.replace(r"(?<=\d)", r"(\d)"))
    bare = rf"regexp_replace(text, {unit}, '\1', 'g')"
    bare = f"regexp_replace({bare}, {literal(numbers.BOUND)}, '', 'g')"
    named = f"replace(trim(regexp_extract(text, {unit}), '0123456789 s'), 'yr', 'year')"
    kept = {"text": "cell['text']", "unit": "cell['unit']"}
    readings = {
        name: f"CASE WHEN regexp_full_match(cell['bare'], {literal(numbers.pattern(mark))}) THEN "
        f"translate(regexp_replace(cell['bare'], '[^-−+0-9eE{mark}]', '', 'g'), '−,', '-.')::DOUBLE END"
        for name, mark in [("point", "."), ("comma", ",")]
    }
    # These differ only on 1.250 and 1,250. Unless thousands are marked, both are decimals.
    comma, point = (
        "coalesce(cell['comma'], cell['point'])",
        "coalesce(cell['point'], cell['comma'])",
    )
    meanings = {
        "by_point": point,
        "by_comma": comma,
        "no_thousands": f"if(contains(cell['text'], ','), {comma}, {point})",
        "if_sure": f"if(contains(cell['text'], ',') AND cell['point'] != cell['comma'], NULL, {point})",
    }
    return [
        rf"lambda text: trim(regexp_replace(nfc_normalize({narrow}), '[\s\pZ]+', ' ', 'g'))",
        f"lambda text: if({' OR '.join(tests)}, NULL, text)",
        f"lambda text: {struct({'text': 'text', 'unit': named, 'bare': bare})}",
        f"lambda cell: {struct(kept | readings)}",
        f"lambda cell: {struct(kept | meanings)}",
    ]


def number(cell: str, name: str, form: ColumnFormat, decimal: str | None) -> str:
    """`decimal` is the mapping's."""
    text, options = f"{cell}.text", []
    if form.binary:
        options.append(lookup(_answers(form), f"lower({text})"))
    codes = label_codes(form)
    reasons = [label for label, code in codes.items() if code is None]
    if codes:
        options.append(lookup(codes, text))
    if form.unit == "day":
        pattern = literal(f"^{numbers.DURATION}$")
        parts = f"regexp_extract({text}, {pattern}, ['sign', 'd', 'h', 'm', 's'])"
        d, h, m, s = (f"TRY_CAST(t['{part}'] AS DOUBLE)" for part in "dhms")
        length = f"coalesce({d}, 0) + {h} / 24 + {m} / 1440 + coalesce({s}, 0) / 86400"
        days = f"if(t['sign'] = '-', -1, 1) * ({length})"
        options.append(let("t", parts, days))
    if mark := (form.decimal if form.decimal and form.thousands else decimal):
        meaning = "by_point" if mark == "." else "by_comma"
    else:
        meaning = "no_thousands" if form.decimal == "," else "if_sure"
    units = listed(sorted({"", (form.unit or "").replace("yr", "year")}))
    options.append(f"if({cell}.unit IN {units}, {cell}.{meaning}, NULL)")
    value = _or_refused(options, text, name, "a number")
    return f"CASE WHEN {text} IN {listed(reasons)} THEN NULL ELSE {value} END" if reasons else value


def unless_missing(value: str, cell: str, missing: list[str]) -> str:
    """A number, or NULL if it is a code for "missing" in another spelling, such as 9,999."""
    if not (codes := numbers.among(missing)):
        return value
    written_out = f"regexp_matches({cell}.text, '[0-9]')"
    bound = f"regexp_matches({cell}.text, {literal(numbers.BOUND)})"
    return let("v", value, f"if(v IN {listed(codes)} AND {written_out} AND NOT {bound}, NULL, v)")


def date(cell: str, name: str, order: str | None, missing: list[str]) -> str:
    """`order` is the mapping's `date_format`, or else training's order of day and month."""
    text = f"{cell}.text"
    local = rf"regexp_replace({text}, {literal(dates.ZONE)}, '\1')"
    options = []
    if order and "%" in order:
        options.append(f"try_strptime({local}, {literal(order)})::TIMESTAMP")
    elif order in dates.EPOCHS:
        micros = f"round(TRY_CAST({text} AS DOUBLE) * 864e8)::BIGINT"
        options.append(f"TIMESTAMP '{dates.EPOCHS[order]}' + to_microseconds({micros})")
    elif order and order.lower() in dates.DAY_FIRST:
        local = rf"regexp_replace({local}, '^(\d\d?[-/.]\d\d?[-/.])(\d\d)\b', '\120\2')"
        places = r"\3-\2-\1" if dates.DAY_FIRST[order.lower()] else r"\3-\1-\2"
        local = f"regexp_replace({local}, {literal(dates.YEAR_LAST)}, '{places}')"
    local = rf"regexp_replace({local}, {literal(dates.YEAR_FIRST)}, '\1-\2-\3')"
    local = rf"regexp_replace({local}, '^(\d\d?[- ]?[A-Za-z]{{3,9}}[- ]?)(\d\d)\b', '\120\2')"
    shapes = f"coalesce(TRY_CAST(t AS TIMESTAMP), try_strptime(t, {listed(_DATE_SHAPES)}))"
    options.append(
        let("t", local, rf"CASE WHEN regexp_matches(t, '^\d{{4}}|[A-Za-z]') THEN {shapes} END")
    )
    ahead = rf"NOT regexp_matches({text}, '\d{{4}}') AND day > current_date + INTERVAL 1 YEAR"
    blank = f"strftime(day, '%Y-%m-%d') IN {listed(['', *missing])}"
    settled = f"CASE WHEN {blank} THEN NULL WHEN {ahead} THEN day - INTERVAL 100 YEAR ELSE day END"
    return let("day", _or_refused(options, text, name, "a date"), settled)


def label(text: str, levels: list[str], codes: Mapping[str, float]) -> str:
    """A label in the spelling of `levels`, where exactly one of those means the same."""
    uncased = r"regexp_replace(lower(t), '([\pL_])\.$', '\1')"
    wording = "replace(lower(t), 'ß', 'ss')"
    for _ in range(2):  # Twice, since the matches in a-b-c overlap.
        wording = rf"regexp_replace({wording}, '([a-z])-([a-z])', '\1 \2', 'g')"
    tables = {uncased: _unique_keys(uncased, levels)}
    if any(re.search("[ ß-]|ss", level.lower()) for level in levels):
        tables[wording] = _unique_keys(wording, levels)
    if any(len(table) < len(levels) for table in tables.values()):
        tables = {key: _unique_keys(key, levels) for key in ("t", "lower(t)")} | tables
    options = [lookup(table, key) for key, table in tables.items()]
    answers = Counter(map(level_key, levels))
    if {"0", "1"} <= set(answers):
        means = {level_key(level): level for level in levels if level.lower() in YES | NO}
        words = {w: means.get(level_key(w)) for w in sorted(YES | NO) if answers[level_key(w)] == 1}
        options.append(lookup(words, "lower(t)"))
    if numeric := [level for level in levels if re.fullmatch(r"-?\d+([.,]\d+)?", level)]:
        digits = r"regexp_replace(t, '^(-?\d+)[.,]0+$|^(-?\d+[.,]\d*[1-9])0+$', '\1\2')"
        # Among codes with decimals, 250.00 is not 250.0.
        exact = any(re.search(r"[.,]\d*[1-9]", level) for level in numeric)
        options.append(lookup(_unique_keys(digits, numeric), "t" if exact else digits))
    if by_code := {f"{code:.15g}": word for word, code in codes.items() if word in levels}:
        options.append(lookup(by_code, r"regexp_replace(t, '\.0$', '')"))
    return let("t", text, f"coalesce({', '.join(options)}, t)")


def fenced(value: str, fences: Fences | None) -> str:
    """A number, or NULL where `predict` would read it as missing."""
    if fences is None:
        return value
    ends = [("<", fences.low), (">", fences.high)]
    tests = [f"{value} {sign} {literal(end)}" for sign, end in ends if end is not None]
    digits = f"TRY_CAST(floor(abs({value})) AS BIGINT)::VARCHAR"
    if fences.nines:
        within = " AND ".join(map(literal, fences.nines))
        tests.append(f"({value} NOT BETWEEN {within} AND regexp_full_match({digits}, '99+'))")
    if fences.codes_below is not None:
        whole = f"{value} < {literal(fences.codes_below)} AND {value} = floor({value})"
        tests.append(f"({whole} AND regexp_full_match({digits}, '1+|2+|3+|4+|5+|6+|7+|8+|9+'))")
    return f"if({' OR '.join(tests)}, NULL, {value})" if tests else value


def _answers(form: ColumnFormat) -> dict[str, float]:
    """Yes and no, in words or digits. A file that had them as other codes, such as 1 and 2, still may."""
    answers = {word: float(word in YES) for word in sorted(YES | NO)}
    labels = {word.lower(): code for word, code in form.codes.items()}
    return answers | {
        f"{code:g}": answers[word] for word, code in labels.items() if word in answers
    }


def _or_refused(options: list[str], text: str, name: str, what: str) -> str:
    words = literal(f"Column {name!r} holds a value that is not {what} as training wrote it: ")
    refusal = f"CASE WHEN {text} IS NOT NULL THEN error({words} || {text}) END"
    return f"coalesce({', '.join(options)}, {refusal})"


def _unique_keys(key: str, levels: list[str]) -> dict[str, str]:
    """Each level under its `key`, an expression of `t`, unless it shares that with another."""
    with duckdb.connect() as connection:
        query = f"SELECT list_transform(?::VARCHAR[], lambda t: {key})"
        keys = connection.execute(query, [levels]).fetchall()[0][0]
    uses = Counter(keys)
    return {own: level for own, level in zip(keys, levels, strict=True) if uses[own] == 1}
