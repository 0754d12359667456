"""Files in. A file passes through these packages in order:

- `reading` turns its bytes into a table of text cells;
- `sources` recognises the platform or the tool that wrote it;
- `matching` reads the table's columns and values as posts and answers of the project's scheme;
- `storing` checks them against the project, and writes them.

`importing` starts that work, `tasks` runs it, `preview` shows it beforehand, and `undoing` takes
it back.
"""
