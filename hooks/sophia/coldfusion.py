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
# Names are in lower case, since CFML ignores case. Those with a dot are classes given to createObject.
HTTP_CALLS = {"cfhttp", "httpservice", "java.net.url", "java.net.http.httpclient"}
HTTP_PHRASES = ("new http(", "http url=", "http method=")
FILE_CALLS = {
    *(f"file{verb}" for verb in ("write", "writeline", "append", "delete", "move", "copy", "upload")),
    *(f"directory{verb}" for verb in ("create", "delete", "rename", "copy")),
    *("fileuploadall", "filesetattribute", "filesetaccessmode", "imagewrite", "spreadsheetwrite", "cfzip"),
    *("java.io.filewriter", "java.io.fileoutputstream"),
}
FILE_TAGS = {"cffile", "cfdirectory", "file", "directory", "fileopen"}
FILE_ACTIONS = {"write", "append", "delete", "move", "rename", "copy", "upload", "create"}
DATABASE_CALLS = {"entitysave", "entitydelete", "ormflush", "cfinsert", "cfupdate", "cfstoredproc"}
QUERY_CALLS = {"queryexecute", "cfquery", "query", "setsql", "ormexecutequery"}
STATE_CALLS = {
    *("applicationstop", "sessioninvalidate", "sessionrotate", "ormreload"),
    *("cacheput", "cacheremove", "cacheremoveall", "cacheclear", "setvariable", "cfexecute", "cfmail"),
    *("onapplicationstart", "pagepoolclear", "cfschedule"),
}
SHARED_SCOPES = {"application", "session", "server", "client", "cookie"}
SCOPE = rf"\b(?:{'|'.join(SHARED_SCOPES)})\b"
MEMBER = r"[\w.\[\]\"]{0,200}"
CHANGE = "(?:delete|remove|clear|insert|update|append|prepend|save|put|reset|reload|set(?!ting))"
# An assignment, a method such as session.cart.clear(), or a function such as structDelete(session, key).
SHARED_CHANGE = (
    rf"{SCOPE}(?:[.\[]{MEMBER} ?(?:[-+*&]?=(?!=)|\+\+|--)|{MEMBER}\.{CHANGE}\w{{0,60}}\()"
    rf"|\b(?:struct|array){CHANGE}(?:at)?\( ?{SCOPE}"
)


def remind(payload: Payload) -> Reply:
    # The log actions take no code.
    is_evaluate = argument(payload, "action") not in ("logs_list", "logs_read")
    expression = argument(payload, "expression") if is_evaluate else ""
    return reminder("coldfusion", RULES, _faults(expression.lower()) if expression else {})


def _faults(expression: str) -> dict[str, str]:
    code, strings = _split(expression)
    # cfhttp.statusCode only reads the result of an earlier request.
    names = set(re.findall(r"\w+", code.replace("cfhttp.", "")))
    if "createobject" in names:
        names.update(strings)
    faults = {}
    if names & HTTP_CALLS or any(phrase in code for phrase in HTTP_PHRASES):
        faults["http"] = "send an HTTP request"
    if names & FILE_CALLS or (names & FILE_TAGS and FILE_ACTIONS.intersection(strings)):
        faults["files"] = "write to the file system"
    if names & DATABASE_CALLS or (names & QUERY_CALLS and _writes_sql(code, strings)):
        faults["database"] = "change the database"
    if names & STATE_CALLS or (names & SHARED_SCOPES and re.search(SHARED_CHANGE, code)):
        faults["passive"] = "change the application's state"
    return faults


def _split(expression: str) -> tuple[str, list[str]]:
    """The code without comments and strings, and the text of the strings."""
    strings = []

    def set_aside(match: re.Match[str]) -> str:
        if match[0][0] not in "\"'":
            return " "
        strings.append(match[0][1:].removesuffix(match[0][0]))
        # CFML runs what stands between two # signs in a string.
        return " ".join(['"', *match[0].split("#")[1:-1:2], '"']).replace('" "', '""')

    code = re.sub(COMMENT_OR_STRING, set_aside, expression)
    if "evaluate(" in code:
        code = " ".join([code, *strings])
    return " ".join(code.split()).replace(" (", "(").replace(" =", "="), strings


def _writes_sql(code: str, strings: list[str]) -> bool:
    from .sql import tokenise, writing_verb

    # A <cfquery> holds its SQL as the tag's body, and a function takes it as a string.
    bodies = [tag.partition(">")[2].partition("</cfquery")[0] for tag in code.split("<cfquery ")[1:]]
    return any(writing_verb(tokenise(text)) for text in bodies + strings if " " in text.lstrip())
