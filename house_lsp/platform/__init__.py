"""What differs between Linux, macOS and Windows.

Every hook imports this package. So a module that is slow to import, or that one system lacks, is imported by the
function that needs it.
"""
