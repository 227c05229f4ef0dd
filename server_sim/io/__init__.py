"""Reading people's files as they really save them: documents, workbooks, tables and numbers."""
