"""PreToolUse on `cf_bridge`: recall the ColdFusion rules, first the one that the call seems to break."""

import re

from ..replies import Payload, Reply
from .reminders import argument, reminder

RULES = {
    "passive": "Keep evaluate passive: only read state.",
    "http": "No cfhttp.",
    "files": "No file writes.",
    "database": "No database mutations.",
}

COMMENT_OR_STRING = r"""(?s)<!---.*?(?:--->|\Z)|/\*.*?(?:\*/|\Z)|//[^\n]*|"[^"]*"?|'[^']*'?"""
# These are looked for in lower-case code, by plain search, since compiling a pattern costs more.
HTTP = ("cfhttp", "new http(", "http url=", "http method=", "httpservice")
FILE_FUNCTIONS = (
    *(f"file{verb}" for verb in ("write", "writeline", "append", "delete", "move", "copy", "upload")),
    *(f"directory{verb}" for verb in ("create", "delete", "rename", "copy")),
    *("fileuploadall", "filesetattribute", "filesetaccessmode", "imagewrite", "spreadsheetwrite"),
)
FILE_ACTIONS = ("write", "append", "delete", "move", "rename", "copy", "upload", "create")
DATABASE_CALLS = ("entitysave", "entitydelete", "ormflush", "cfinsert", "cfupdate", "cfstoredproc")
QUERY_CALLS = ("queryexecute", "cfquery", "query", "setsql", "ormexecutequery")
STATE_CALLS = (
    *("structdelete", "structclear", "structinsert", "structupdate", "structappend", "arrayappend"),
    *("arrayclear", "arraydeleteat", "applicationstop", "sessioninvalidate", "sessionrotate", "ormreload"),
    *("cacheput", "cacheremove", "cacheremoveall", "cacheclear", "setvariable", "cfexecute", "cfmail"),
    *("onapplicationstart", "pagepoolclear", "cfschedule"),
)
SHARED_ASSIGNMENT = (
    r"\b(?:application|session|server|client|cookie)[.\[][\w.\[\]\"]{0,200} ?(?:[-+*&]?=(?!=)|\+\+|--)"
)
WRITING_SQL = (
    r"\b(?:insert into|delete from|merge into|update \S+ (?:\w+ )?set|(?:drop|alter|create|truncate) table)\b"
)


def remind(payload: Payload) -> Reply:
    # The log actions take no code.
    is_evaluate = argument(payload, "action") not in ("logs_list", "logs_read")
    expression = argument(payload, "expression") if is_evaluate else ""
    return reminder("coldfusion", RULES, _faults(expression.lower()) if expression else {})


def _faults(expression: str) -> dict[str, str]:
    code, strings = _split(expression)
    names = set(re.findall(r"\w+", code))
    faults = {}
    if "cfhttp" in names or any(call in code for call in HTTP[1:]):
        faults["http"] = "send an HTTP request"
    if _writes_files(names, strings):
        faults["files"] = "write to the file system"
    if not names.isdisjoint(DATABASE_CALLS) or (
        not names.isdisjoint(QUERY_CALLS) and _writes_sql(code, strings)
    ):
        faults["database"] = "change the database"
    if (
        not names.isdisjoint(STATE_CALLS)
        or ("=" in code or "++" in code)
        and re.search(SHARED_ASSIGNMENT, code)
    ):
        faults["passive"] = "change the application's state"
    return faults


def _split(expression: str) -> tuple[str, list[str]]:
    """The code without comments and strings, and the text of the strings."""
    strings = []

    def set_aside(match: re.Match[str]) -> str:
        if match[0][0] not in "\"'":
            return " "
        strings.append(match[0].strip("\"'"))
        # CFML runs what stands between two # signs in a string.
        return " ".join(['"', *match[0].split("#")[1:-1:2], '"']).replace('" "', '""')

    code = re.sub(COMMENT_OR_STRING, set_aside, expression)
    if "evaluate(" in code:
        code = " ".join([code, *strings])
    return " ".join(code.split()).replace(" (", "(").replace(" =", "="), strings


def _writes_files(names: set[str], strings: list[str]) -> bool:
    if not names.isdisjoint(FILE_FUNCTIONS):
        return True
    takes_action = not names.isdisjoint(("cffile", "cfdirectory", "file", "directory", "fileopen"))
    return takes_action and any(text in FILE_ACTIONS for text in strings)


def _writes_sql(code: str, strings: list[str]) -> bool:
    # A <cfquery> holds its SQL as the tag's body, and a function takes it as a string.
    statements = [re.sub(r"'[^']*'", "''", text) for text in strings]
    return bool(re.search(WRITING_SQL, " ".join(" ".join([code, *statements]).split())))
