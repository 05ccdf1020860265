"""Questions: raising one about a change, its words, the person's answer, and closing one that is out of date."""
