"""Any file as rows and columns, with its limits and problems. No Django here."""
