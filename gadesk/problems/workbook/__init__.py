"""A model that lives in an Excel workbook."""
