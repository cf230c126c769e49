"""Column and index shapes that the tables share."""

from typing import Any

from sqlalchemy import BigInteger, Index, Integer, text
from sqlmodel import Field

# SQLite makes only an INTEGER primary key its row id, and that is 64 bits wide already.
_BIG = BigInteger().with_variant(Integer(), "sqlite")


def big(default: Any = ...) -> Any:
    return Field(default, sa_type=_BIG)


def numbered_by_the_log() -> Any:
    return Field(primary_key=True, sa_type=_BIG, sa_column_kwargs={"autoincrement": False})


def sparse_index(name: str, *columns: str) -> Index:
    """Migrations make it partial on both databases. Saying so here for PostgreSQL would import that whole dialect."""
    return Index(name, *columns, sqlite_where=text(f"{columns[0]} IS NOT NULL"))
