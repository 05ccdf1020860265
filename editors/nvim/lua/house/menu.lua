-- :House with no subcommand: all that can be done with what is under the cursor, or with what the person picks.

local actions = require("house.actions")
local notices = require("house.notices")
local review = require("house.review")
local state = require("house.state")

local M = {}

local function offer(subject)
  if subject.range and not actions.in_diff() and #actions.here({ subject }, true) == 0 then
    return actions.go_to(subject) -- a question is answered only where it can be read
  end
  local nearest = actions.hunks_here(subject, vim.fn.line("."), vim.fn.line("."))[1]
  local offered = vim.list_slice(subject.actions)
  vim.list_extend(offered, nearest and nearest.distance == 0 and nearest.hunk.actions or {})
  vim.list_extend(offered, (actions.file_here(subject) or {}).actions or {})
  actions.offer(offered, actions.label(subject), subject == state.offer)
end

function M.open()
  if review.is_here() then
    return actions.offer(review.offered(), state.review.text)
  end
  local here = actions.in_diff() and { actions.in_diff() } or actions.here(actions.subjects())
  local subjects = #here > 0 and here or actions.subjects()
  if #here == 0 and #state.review.actions > 0 then
    table.insert(subjects, #state.view.questions + 1, { message = state.review.text, actions = state.review.actions })
  end
  if #subjects == 0 then
    notices.reply("nothing has happened here yet. :House run starts an agent.")
  elseif #subjects == 1 then
    offer(subjects[1])
  else
    actions.select(subjects, "house", actions.label, offer)
  end
end

return M
