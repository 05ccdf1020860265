"""`house commit`: a commit of some agents' lines and no others. Nothing else changes git's history or index."""
