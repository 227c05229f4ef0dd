"""Reading rooms from the database. Nothing here changes a row but `raw_sql.mark_seen`."""
