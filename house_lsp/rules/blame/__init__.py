"""Following who wrote each line of a file, by fingerprints that outlast the file's stored copies."""
