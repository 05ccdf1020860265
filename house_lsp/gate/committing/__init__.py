"""`house commit`: a commit of some agents' lines and no others. Nothing else in the house writes to a repository."""
