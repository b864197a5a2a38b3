import re

import pytest
from hypothesis import given
from hypothesis import strategies as st
from our_hooks import generated_hooks

from hookrig.hooks.sophia import coldfusion, sql

STAR, VALUE = "select every column", "put a value in the query text"
HTTP, FILES = "send an HTTP request", "write to the file system"
DATABASE, STATE = "change the database", "change the application's state"

QUERIES = {
    "SELECT id FROM orders WHERE status = :status AND id > ? AND n = $1 LIMIT 10": [],
    "select * from orders": [STAR],
    "SELECT o.id, c.* FROM orders o JOIN customers c ON c.id = o.customer_id": [STAR],
    "SELECT DISTINCT/**/* FROM t": [STAR],
    "SELECT TOP (10) * FROM t": [STAR],
    "SELECT COUNT(*), count(t.*), price * qty, 2 * 3 FROM t": [],
    "SELECT id FROM a WHERE EXISTS (SELECT * FROM b WHERE b.id = a.id)": [],
    "SELECT id FROM t WHERE name = 'Rossi'": [VALUE],
    "SELECT id FROM t WHERE id IN (1, 2)": [VALUE],
    "SELECT id FROM t WHERE id = #url.id#": [VALUE],
    "SELECT 'x' AS kind FROM t WHERE 1 = 1 ORDER BY 1": [],
    "  update t set a = ?": ["write (UPDATE)"],
    "SELECT a FROM t; DROP TABLE t": ["write (DROP)"],
    "SELECT a FROM t\nDELETE FROM t": ["write (DELETE)"],
    "WITH gone AS (DELETE FROM t RETURNING id) SELECT id FROM gone": ["write (DELETE)"],
    "SELECT a INTO copy FROM t": ["write (SELECT INTO)"],
    "INSERT INTO a SELECT * FROM b WHERE x = N'y'": ["write (INSERT)", STAR, VALUE],
    "SELECT a FROM t FOR UPDATE": [],
    "SHOW CREATE TABLE t": [],
    "EXEC sp_help 'Orders'": [],
    "EXEC sp_columns Orders; EXEC close_month": ["write (EXEC)"],
    "SELECT a FROM t\nGO\nGRANT SELECT ON t TO u": ["write (GRANT)"],
    "COPY t FROM '/data.csv'": ["write (COPY)"],
    "SELECT a FROM t WHERE day >= DATE '2024-01-01'": [VALUE],
    "SELECT a FROM t WHERE day > to_date('2024-01-01', 'YYYY-MM-DD')": [VALUE],
    "SELECT a FROM t WHERE upper(name) LIKE upper('%rossi%')": [VALUE],
    "SELECT a FROM t WHERE day > to_date(:day, 'YYYY-MM-DD') AND ROWNUM <= 10": [],
    "SELECT a FROM t WHERE b = ? ORDER BY CASE WHEN c = 1 THEN 0 ELSE 1 END": [],
    'SELECT REPLACE(a, b, c), TRUNCATE(x, y), t.update, "delete", [drop], `insert`, updated_at FROM t': [],
    "-- DELETE FROM t\nSELECT a /* ; DROP TABLE t; SELECT * */ FROM t": [],
    "SELECT 'it''s; DROP TABLE t', 'l\\'ora; DELETE FROM t', $$; UPDATE t$$ FROM t": [],
    "SELECT '--', 'C:\\' FROM t; DELETE FROM t": ["write (DELETE)"],
}

EXPRESSIONS = {
    "structKeyExists(session, 'user') and session.count == 1": [],
    "fileRead(expandPath('a.txt'))": [],
    'CFHTTP(url="https://example.com")': [HTTP],
    "new http ( url = u ).send()": [HTTP],
    'createObject("java", "java.net.URL").init(u).openStream()': [HTTP],
    "FileWrite(path, text)": [FILES],
    '<cffile action="write" file="a">': [FILES],
    '<cffile action="read" file="a">': [],
    "queryExecute(\"SELECT a FROM t WHERE b = 'delete from t'\")": [],
    'queryExecute("UPDATE t SET a = 1")': [DATABASE],
    '<cfquery name="q">DELETE FROM t</cfquery>': [DATABASE],
    "entitySave(user)": [DATABASE],
    "application.cache = {}": [STATE],
    'session["count"] += 1': [STATE],
    "structClear(session)": [STATE],
    "arrayDeleteAt( application.jobs, 1 )": [STATE],
    "application.cache.clear()": [STATE],
    'session.delete("user")': [STATE],
    "application.users.deleteUser(5)": [STATE],
    "application.users.getUser(5).name & application.config.settings()": [],
    "structAppend(local.copy, session)": [],
    "cfhttp.statusCode": [],
    'cfzip(action="zip", file=target, source=folder)': [FILES],
    'queryExecute("DELETE " & "FROM t")': [DATABASE],
    'find("cfhttp", "fileWrite(x) delete from t") // entitySave(x)': [],
    "/* fileDelete(x) */ now() <!--- <cfhttp> --->": [],
    '"done: #fileDelete(path)#"': [FILES],
    'evaluate("fileDelete(path)")': [FILES],
}


def faults(pack, **arguments):
    return re.findall(r"This call seems to (.+?)\.", pack.remind({"tool_input": arguments})["systemMessage"])


@pytest.mark.parametrize("query", QUERIES)
def test_sql_faults(query):
    assert faults(sql, action="query", query=query) == QUERIES[query]


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_coldfusion_faults(expression):
    assert faults(coldfusion, action="evaluate", expression=expression) == EXPRESSIONS[expression]


def test_searching_the_logs_for_cfhttp_breaks_no_rule():
    assert faults(coldfusion, action="logs_read", searchString="cfhttp", expression="cfhttp()") == []


DANGEROUS = ["DROP TABLE t", ";", "SELECT *", "--", "/*", "'", '"', " ", "\n", "cfhttp()", "fileWrite(a)"]


@given(st.lists(st.sampled_from(DANGEROUS)).map("".join))
def test_strings_and_comments_break_no_rule(text):
    literal = text.replace("'", "''")
    comment = text.replace("*/", "")
    assert faults(sql, query=f"SELECT '{literal}' /* {comment} */ FROM t") == []
    assert faults(coldfusion, expression=f"len('{literal}') /* {comment} */") == []


@given(st.text(st.sampled_from("'\"`[]$#*/-\\(;=. \nA1")))
def test_any_text_gets_every_rule(text):
    for pack in (sql, coldfusion):
        message = pack.remind({"tool_input": {"query": text, "expression": text}})["systemMessage"]
        assert all(message.count(rule) == 1 for rule in pack.RULES.values())


def test_reminders_follow_the_tool_under_any_server_name(hookrig):
    hookrig.load(generated_hooks())
    assert hookrig.mcp("my-db", "sql_executor", {"action": "schema"}).context.startswith("[sql] Keep queries")
    assert hookrig.mcp("sql-mcp-server", "other_tool", {"query": "DROP TABLE t"}).runs == []
