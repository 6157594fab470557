"""Works out the formulas of a workbook: to values where they are fixed, and to terms where they are live."""
