-- The subcommands of :House that run one of the server's actions.
--
-- `actions`: the names of the actions that it stands for. `words`: the field that takes the rest of the command line,
-- where that isn't an id. `command`: what to send for an id that the server doesn't list, such as an old change.
-- `harmless`: when only one thing offers it, or only one that waits or runs, that needn't be under
-- the cursor.

return {
  { name = "approve", actions = { "approve", "keep" }, none = "nothing to approve." },
  { name = "once", actions = { "approveOnce" }, none = "nothing to approve once." },
  { name = "file", actions = { "approveFile" }, none = "nothing that can be approved for its file." },
  { name = "prompt", actions = { "approvePrompt" }, none = "nothing that can be approved for its prompt." },
  { name = "folder", actions = { "approveFolder" }, none = "nothing that can be approved for its folder." },
  { name = "deny", actions = { "deny", "revert" }, words = "reason", none = "nothing to deny." },
  { name = "keep", actions = { "keep" }, none = "nothing to keep here. :House next goes to a change." },
  { name = "revert", actions = { "revert" }, none = "no observed change that can be reverted." },
  { name = "undo", actions = { "undo" }, command = "house.undo", none = "nothing to undo." },
  { name = "diff", actions = { "showDiff" }, command = "house.showDiff", harmless = true, none = "no change to show." },
  { name = "answer", actions = { "answer" }, words = "text", harmless = true, none = "nothing waits for an answer." },
  { name = "continue", actions = { "continue" }, words = "request", harmless = true, none = "no session to continue." },
  { name = "stop", actions = { "stop" }, harmless = true, none = "no run to stop." },
  { name = "dismiss", actions = { "dismiss" }, harmless = true, none = "nothing to dismiss." },
  { name = "log", actions = { "showLog" }, command = "house.showLog", harmless = true, none = "no session yet." },
  {
    name = "retry",
    actions = { "retry", "undoTogether", "undoOthers", "goBackInOthers", "redo" },
    harmless = true,
    none = "nothing to try again.",
  },
  { name = "output", actions = { "showOutput" }, harmless = true, none = "no check has failed." },
}
