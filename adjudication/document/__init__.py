"""What a report is made of, in any format: sections of sentences, tables and plots."""
