-- Writes reference.md from ftrace_help: run `make docs`.
SELECT '# Reference

Every table, report and function, as `SELECT * FROM ftrace_help` describes it. `make docs` writes this page.
[Tables](tables.md) explains the arguments `trace` and `clock`, and the conventions that all of them share.';

WITH
  help AS MATERIALIZED (
    SELECT kind, name, column_name, type, replace(description, '|', '\|') AS description FROM ftrace_help),
  -- The columns keep the order of the help, which is that of their table.
  column_list AS (
    SELECT name, group_concat(printf('| `%s` | %s | %s |', column_name, type, description), char(10)) AS lines
    FROM help WHERE kind = 'column' GROUP BY name)
SELECT printf('
## %s

%s%s %s%s', name, upper(substr(kind, 1, 1)) || substr(kind, 2), iif(type <> '', printf(': `%s(%s)`.', name, type), '.'),
       description, '

| Column | Type | Meaning |
|---|---|---|
' || lines)
FROM help LEFT JOIN column_list USING (name) WHERE kind <> 'column' ORDER BY kind = 'function', name, type;
