"""PreToolUse on `sql_executor`: recall the SQL rules, first the one that the query seems to break."""

import re

from ..replies import Payload, Reply
from .reminders import argument, reminder

RULES = {
    "read-only": "Keep queries read-only.",
    "schema": "Check the schema first (action: schema).",
    "columns": "Name the columns: no SELECT *.",
    "parameters": "Bind values as parameters.",
}

# Each comment, literal and quoted name runs to the end of the text when unclosed, so one pass is enough.
TOKEN = r"""(?sx)
    --[^\n]* | \#\s[^\n]* | /\*(?!!).*?(?:\*/|\Z)
  | [NE]?'[^']*(?:(?<=\\)'(?=\w)[^']*)*'? | \$(?P<tag>[A-Z_]{0,30})\$.*?(?:\$(?P=tag)\$|\Z)
  | "[^"]*"? | `[^`]*`? | \[[^]]*]? | [$:@#]?\w+ | \S
"""
LITERAL = "'"
# Verbs that write when they open a statement.
WRITING_VERBS = frozenset(
    {"INSERT", "UPDATE", "DELETE", "MERGE", "REPLACE", "UPSERT", "TRUNCATE", "DROP", "ALTER", "CREATE"}
    | {"GRANT", "REVOKE", "DENY", "RENAME", "EXEC", "EXECUTE", "CALL", "DO", "VACUUM", "REINDEX", "LOAD"}
    | {"COMMENT", "REFRESH", "RESTORE", "BULK", "LOCK", "OPTIMIZE", "REPAIR", "KILL", "SHUTDOWN"}
    | {"COPY"}
)
# Reserved words, which write wherever they stand: T-SQL needs no semicolon, and a CTE can hold them.
RESERVED_VERBS = frozenset(
    {"INSERT", "UPDATE", "DELETE", "DROP", "ALTER", "CREATE", "TRUNCATE", "EXEC", "GRANT", "REVOKE"}
)
# SQL Server shows its schema through these, so calling one is what the rules ask for.
CATALOGUE_PROCEDURES = ("SP_HELP", "SP_COLUMNS", "SP_TABLES", "SP_PKEYS", "SP_FKEYS", "SP_SPACEUSED")
FILTER_STARTS = frozenset({"WHERE", "HAVING", "VALUES", "SET", "ON"})
FILTER_ENDS = frozenset({"SELECT", "ORDER", "GROUP", ";"})
# What may stand between a comparison and its value, as in `>= DATE '...'` or `LIKE UPPER('...')`.
VALUE_WRAPPERS = frozenset(
    {"(", "-", "$", "DATE", "TIMESTAMP", "TO_DATE", "TO_TIMESTAMP", "STR_TO_DATE", "CAST", "CONCAT"}
    | {"UPPER", "LOWER", "TRIM"}
)
COMPARISONS = frozenset({"=", "<", ">", "LIKE", "ILIKE", "BETWEEN", "IN", "VALUES", "+", "|"})


def remind(payload: Payload) -> Reply:
    tokens = tokenise(argument(payload, "query"))
    faults = {}
    if verb := writing_verb(tokens):
        faults["read-only"] = f"write ({verb})"
    if _selects_everything(tokens):
        faults["columns"] = "select every column"
    if _has_inline_value(tokens):
        faults["parameters"] = "put a value in the query text"
    return reminder("sql", RULES, faults)


def tokenise(query: str) -> list[str]:
    """Upper-case words and signs, without comments, and with one stand-in for every string literal."""
    tokens = []
    for match in re.finditer(TOKEN, query.upper()):
        token = match[0]
        if token.startswith(("'", "N'", "E'")) or match["tag"] is not None:
            tokens.append(LITERAL)
        elif token[:2].rstrip() not in ("--", "/*", "#"):
            tokens.append(token)
    return tokens


def writing_verb(tokens: list[str]) -> str | None:
    for before, token, after in zip([";", *tokens], tokens, [*tokens[1:], ";"], strict=False):
        if token in ("EXEC", "EXECUTE") and after.startswith(CATALOGUE_PROCEDURES):
            continue
        if before == ";" and token in WRITING_VERBS:
            return token
        # Not SELECT ... FOR UPDATE, SHOW CREATE TABLE, a column t.update or the function TRUNCATE(x, 2).
        if (
            token in RESERVED_VERBS
            and before not in ("FOR", "KEY", "SHOW", ".", "AS")
            and after not in "(,=."
        ):
            return token
        if token == "INTO" and not after.startswith(("@", ":")):
            return before if before in WRITING_VERBS else "SELECT INTO"
    return None


def _selects_everything(tokens: list[str]) -> bool:
    for index, token in enumerate(tokens):
        if token != "*":
            continue
        before = tokens[max(0, index - 7) : index]
        # EXISTS (SELECT * ...) and COUNT(t.*) fetch no column.
        if before[-3:] == ["EXISTS", "(", "SELECT"] or tokens[index + 1 : index + 2] == [")"]:
            continue
        if before[-1:] in (["SELECT"], ["DISTINCT"], ["ALL"], [","], ["."]):
            return True
        if "TOP" in before and tokens[index + 1 : index + 2] in (["FROM"], [","], ["INTO"]):
            return True
    return False


def _has_inline_value(tokens: list[str]) -> bool:
    filtering = False
    for index, token in enumerate(tokens):
        filtering = token in FILTER_STARTS or (filtering and token not in FILTER_ENDS)
        if filtering and (token == LITERAL or token.isdigit() or token[0] in "#{"):
            before = [word for word in tokens[max(0, index - 5) : index] if word not in VALUE_WRAPPERS]
            # WHERE 1 = 1 and Oracle's row limit hold nobody's data.
            is_fixed = before[-2:] == [token, "="] or "ROWNUM" in before[-3:]
            if before and before[-1] in COMPARISONS and not is_fixed:
                return True
    return False
