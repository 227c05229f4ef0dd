"""Reading a table from CSV, text or a workbook, packed or not. Job logs and the labs share it."""
