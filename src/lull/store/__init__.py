"""SQLite: the database, its migrations, and the tables that features share."""
