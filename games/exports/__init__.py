"""What every export is made of: tables, and the writers of CSV, Excel and JSON."""
