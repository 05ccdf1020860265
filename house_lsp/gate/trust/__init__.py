"""Whether a change may go through unasked: the evidence for the decision table, and the grants in force."""
