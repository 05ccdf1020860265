"""What the house does: judging a change, asking about it, observing commands, the review, and the reports."""
