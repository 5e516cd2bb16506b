"""`derive` and `where`: one row-wise DuckDB expression each, with no way out to files."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, NamedTuple, Self

import duckdb
import numpy as np
import pandas as pd

from replication.errors import Refusal, suggestion
from replication.extracts.columns import ColumnFormat
from replication.extracts.values import name_key, normalised

_LOCKED: dict[str, Any] = {
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
    "python_enable_replacements": False,
    "threads": 1,
    # Spellings of a level are merged whatever their case, so they must compare that way too.
    "default_collation": "nocase",
    "lock_configuration": True,
}
_ROW_WISE = {
    "BETWEEN", "CASE", "CAST", "COLUMN_REF", "COMPARISON", "CONJUNCTION", "CONSTANT", "FUNCTION",
    "COLLATE", "LAMBDA", "OPERATOR", "TYPE",
}  # fmt: skip
_MACROS = {"nullif", "if", "split_part", "date_add", "days_in_month", "fdiv", "fmod"}
# An equation.sql needs these too.
_MACROS |= {"error", "list_sum"}
_ARITHMETIC = {
    "+", "-", "*", "/", "//", "%", "**", "^", "abs", "ceil", "exp", "floor", "greatest", "least",
    "ln", "log", "nullif", "pow", "power", "round", "sqrt",
}  # fmt: skip
# These read the machine's state or build values of any size.
_BARRED = {"current_setting", "getvariable", "range", "generate_series", "repeat", "list_resize"}
# What may stand between a column and the text that it is compared with. ~~ is LIKE.
_KEEP_LABELS = {"lower", "upper", "trim", "nullif", "~~", "~~*", "!~~", "!~~*"}
_SELECT = "SELECT "
_ONE_EXPRESSION = "write a single expression, with no clause or second statement"


class Quoted(NamedTuple):
    """Text that is compared with a column, and the bytes of the expression that it takes up."""

    start: int
    end: int
    text: str
    column: str


@dataclass(frozen=True)
class Expression:
    sql: str
    place: str
    columns: tuple[str, ...]
    # The columns that it takes for numbers, in lower case: a labelled one then stands for its codes.
    numeric: frozenset[str]
    quoted: tuple[Quoted, ...]

    def in_levels_of(self, formats: dict[str, ColumnFormat]) -> Self:
        """Where a column's Y was read as Yes, so is the 'Y' that it is compared with."""
        sql = self.sql.encode()
        for start, end, text, column in sorted(self.quoted, reverse=True):
            form = formats.get(name_key(column))
            if form and (level := form.merged.get(text.lower())):
                sql = sql[:start] + "'{}'".format(level.replace("'", "''")).encode() + sql[end:]
        return replace(self, sql=sql.decode(), quoted=())

    def evaluate(self, inputs: pd.DataFrame) -> pd.Series:
        """`inputs` holds `columns`. Numbers come back as floats, and 1/0 as missing."""
        plain = dict.fromkeys(inputs.select_dtypes("category"), "str")
        if is_equation_file(self.sql):
            inputs = inputs.assign(**inputs.select_dtypes(float).apply(_unmistakable))
        with duckdb.connect(config=_LOCKED) as connection:
            try:
                rows = connection.from_df(inputs.astype(plain))
                result = rows.select(duckdb.SQLExpression(self.sql)).df().iloc[:, 0]
            except duckdb.Error as error:
                raise _refusal(self.place, str(error).splitlines()[0]) from None
        result = result.set_axis(inputs.index)
        if pd.api.types.is_bool_dtype(result):
            return result.astype("boolean")
        if pd.api.types.is_timedelta64_dtype(result):
            return result / pd.Timedelta(days=1)
        if pd.api.types.is_numeric_dtype(result):
            return result.astype(float).replace([np.inf, -np.inf], np.nan)
        return result if pd.api.types.is_datetime64_any_dtype(result) else result.astype("str")


def is_equation_file(sql: str) -> bool:
    """Whether it is a run's equation.sql, which reads each cell as text by rules of its own."""
    return "nfc_normalize(" in sql


def applied_to(sql: str, columns: dict[str, str]) -> str:
    """The expression, reading each value of `columns` wherever it names that key."""
    own = {name_key(name): name for name in parse_expression(sql, "derive").columns}
    for name in columns:
        if name_key(name) not in own:
            cause = f"the equation reads no column {name!r}. {suggestion(name, own.values())}"
            raise _refusal("derive", cause)
    if not columns:
        return sql
    # All are read before any is named, so that two columns can change places.
    body = "(\n{}\n)".format(sql.rstrip().removesuffix(";"))
    for name in columns:
        body = let(identifier(own[name_key(name)]), f'"the columns"[{literal(name)}]', body)
    fields = ", ".join(f"{identifier(name)}: {identifier(here)}" for name, here in columns.items())
    return let('"the columns"', f"{{{fields}}}", body)


def literal(value: str | float | None) -> str:
    """A number has an exponent, or DuckDB would take it for a decimal of limited size."""
    if value is None:
        return "NULL"
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    digits = repr(float(value)).removesuffix(".0")
    return digits if "e" in digits else f"{digits}e0"


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def let(name: str, value: str, body: str) -> str:
    """`body`, in which `name` stands for `value`. Unlike a subquery, it keeps the rows in order."""
    return f"list_transform([{value}], lambda {name}: {body})[1]"


def _unmistakable(numbers: pd.Series) -> pd.Series:
    """To an equation from a file with decimal commas, 1.234 would be thousands. 1.2340 is not."""
    if not (
        (numbers.abs() >= 1) & (numbers.round(3) == numbers) & (numbers.round(2) != numbers)
    ).any():
        return numbers
    return (
        numbers.astype("str")
        .str.removesuffix(".0")
        .str.replace(r"(\.\d{3})$", r"\g<1>0", regex=True)
    )


@cache
def parse_expression(sql: str, place: str) -> Expression:
    # An equation.sql quotes the very characters that this would change.
    sql = sql if is_equation_file(sql) else normalised(sql)
    with duckdb.connect(config=_LOCKED) as connection:
        query = connection.execute("SELECT json_serialize_sql(?), json_serialize_sql('SELECT 1')",
                                   [_SELECT + sql])  # fmt: skip
        parsed, bare = map(json.loads, query.fetchall()[0])
    if parsed["error"]:
        cause = parsed["error_message"]
        raise _refusal(place, _ONE_EXPRESSION if "Only SELECT statements" in cause else cause)
    select, template = (tree["statements"][0]["node"] for tree in (parsed, bare))
    items = select.get("select_list", [])
    if (
        len(parsed["statements"]) > 1
        or len(items) != 1
        or select | {"select_list": 0} != (template | {"select_list": 0})
    ):
        raise _refusal(place, _ONE_EXPRESSION)

    for node in _nodes(items[0]):
        if node["class"] not in _ROW_WISE:
            raise _refusal(place, "an expression sees one row: no subquery, window or *")
        if node["class"] == "FUNCTION" and node["function_name"].lower() not in _row_functions():
            raise _refusal(place, f"{node['function_name']}() is not a function of one row")
    columns, nodes = [], list(_unbound(items[0]))
    for names in (node["column_names"] for node in nodes if node["class"] == "COLUMN_REF"):
        if len(names) > 1:
            raise _refusal(place, f'put a name with a dot in double quotes: "{".".join(names)}"')
        # DuckDB parses today's date as a column.
        if names != ["current_date"] or not is_equation_file(sql):
            columns.append(names[0])
    if not columns:
        raise _refusal(place, "the expression uses no column")
    numeric = frozenset(name.lower() for node in nodes for name in _taken_as_numbers(node))
    quoted = {text for node in nodes for text in _compared_with_a_column(node)}
    distinct = tuple({name.lower(): name for name in columns}.values())
    return Expression(sql, place, distinct, numeric, tuple(quoted))


def _compared_with_a_column(node: dict[str, Any]) -> list[Quoted]:
    """The texts in this operation, if it does no more than compare them with one column."""
    parts = list(_nodes(node))
    columns = _names(node)
    if len(columns) != 1 or not all(
        part["class"] in ("COLUMN_REF", "CONSTANT", "COMPARISON", "OPERATOR")
        or part.get("function_name", "").lower() in _KEEP_LABELS
        for part in parts
    ):
        return []
    texts = [part for part in parts if part.get("literal", {}).get("kind") == "STRING"]
    starts = [part["query_location"] - len(_SELECT) for part in texts]
    return [
        Quoted(start, start + part["query_location_length"], part["literal"]["text"], *columns)
        for start, part in zip(starts, texts, strict=True)
        if part["query_location_length"]
    ]


def _taken_as_numbers(node: dict[str, Any]) -> list[str]:
    """The columns that this operation calculates with, orders, or compares with a number."""
    operands = [operand for part in node.values() for operand in _nodes(part, deep=False)]
    literals = {operand["literal"]["kind"] for operand in operands if "literal" in operand}
    if node["class"] == "FUNCTION":
        numeric = node["function_name"].lower() in _ARITHMETIC
    elif node["class"] == "CAST":
        numeric = not re.search("CHAR|TEXT|STRING|DATE|TIME|BOOL", str(node["type_expr"]).upper())
    else:
        numeric = bool(literals & {"INTEGER", "NUMERIC"} or re.search("THAN|BETWEEN", node["type"]))
    if not numeric or "STRING" in literals:
        return []
    return [operand["column_names"][0] for operand in operands if "column_names" in operand]


def _unbound(node: dict[str, Any], bound: frozenset[str] = frozenset()) -> Iterator[dict[str, Any]]:
    """The parts of an expression, but for a lambda's parameters and the operations on them."""
    if node["class"] == "LAMBDA":
        bound |= _names(node["lhs"])
    if not (bound and bound & _names(node)):
        yield node
    for operand in _nodes(list(node.values()), deep=False):
        yield from _unbound(operand, bound)


def _names(node: dict[str, Any]) -> set[str]:
    return {part["column_names"][0].lower() for part in _nodes(node) if "column_names" in part}


def _nodes(tree: Any, deep: bool = True) -> Iterator[dict[str, Any]]:
    """The parts of a parsed expression or, if not `deep`, only the outermost of them."""
    if isinstance(tree, dict):
        if "class" in tree:
            yield tree
            if not deep:
                return
        tree = list(tree.values())
    if isinstance(tree, list):
        for branch in tree:
            yield from _nodes(branch, deep)


@cache
def _row_functions() -> set[str]:
    with duckdb.connect(config=_LOCKED) as connection:
        names = connection.sql(
            "SELECT function_name FROM duckdb_functions() GROUP BY ALL "
            "HAVING bool_and(function_type = 'scalar' AND NOT has_side_effects)"
        ).fetchall()
    return {name for (name,) in names} - _BARRED | _MACROS


def _refusal(place: str, cause: str) -> Refusal:
    return Refusal(f"In the mapping, at `{place}`: {cause.rstrip('.')}.")
