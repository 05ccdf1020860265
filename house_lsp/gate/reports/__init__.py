"""Reading the record back: typed queries, the log in words, statistics, and why a file may be changed."""
