-- Which part of the review a command means: hunks, a file, a prompt or everything.

local actions = require("house.actions")
local diff = require("house.diff")
local gutter = require("house.gutter")
local lists = require("house.lists")
local notices = require("house.notices")
local server = require("house.server")
local state = require("house.state")

local M = {}

M.SCOPES = { "hunk", "file", "prompt", "all" }

-- The server's actions that each subcommand stands for. A hunk, a file, a prompt or the review offers one of them.
local VERBS = {
  keep = { "keepHunk", "keepFile", "keepPrompt", "keepAll" },
  undo = { "undoHunk", "undoFile", "undoPrompt", "undoAll" },
  diff = { "showReview" },
}

---The hunks of the current window, nearest to the given lines first. In a diff, those of its right side.
---@return { hunk: table, distance: integer, in_view: boolean }[]
local function hunks_here(first, last)
  local _, right = diff.here()
  local found, only = {}, vim.tbl_get(vim.w.house_diff or {}, "prompt")
  if right and right ~= vim.api.nvim_get_current_win() then
    first = vim.api.nvim_win_get_cursor(right)[1]
    last = first
  end
  vim.api.nvim_win_call(right or 0, function()
    for _, drawn in ipairs(gutter.hunks(vim.api.nvim_get_current_buf())) do
      if not only or drawn.hunk.prompt == only then
        table.insert(found, actions.measure(drawn.hunk, drawn.top, drawn.bottom, first, last))
      end
    end
  end)
  table.sort(found, function(nearer, further)
    return nearer.distance < further.distance
  end)
  return found
end

---@return { hunk: table, distance: integer, in_view: boolean }?
local function nearest()
  return hunks_here(vim.fn.line("."), vim.fn.line("."))[1]
end

---Whether the review, and not a question, is what the cursor is on.
---@param names? string[] the actions that a question would have to offer
---@param to_answer? boolean whether the hunk must be under the cursor, and not only the nearest thing
function M.is_here(names, to_answer)
  if vim.w.house_diff or lists.here() then
    return lists.here() ~= nil or vim.w.house_diff.review == true
  end
  local hunk = nearest()
  local _, question = actions.here(actions.subjects(names), to_answer)
  return hunk ~= nil and (hunk.distance == 0 or not to_answer) and hunk.distance < question
end

---Whether a subcommand is about the review.
---@param words string what follows it
function M.means(verb, words, command)
  if not VERBS[verb.name] or words ~= "" then
    return VERBS[verb.name] ~= nil and vim.list_contains(M.SCOPES, words)
  end
  local selected = command.range > 0 and hunks_here(command.line1, command.line2)[1]
  return selected and selected.distance == 0 or M.is_here(verb.actions, not verb.harmless)
end

---The hunks in a command's range from the top, or the one under the cursor.
---@return { hunk: table, top: integer }[]
local function hunks_of(command)
  local touched = vim.tbl_filter(function(found)
    return found.distance == 0
  end, hunks_here(command.line1, command.line2))
  table.sort(touched, function(upper, lower)
    return upper.top < lower.top
  end)
  if command.range > 0 then
    return touched
  end
  -- A line between two removals belongs to both, and :House next stops below a removal.
  return { touched[1] }
end

local function file_here()
  return (lists.here() or {}).file or diff.here() or state.hunks[vim.api.nvim_get_current_buf()]
end

local function prompt_here()
  local hunk = nearest()
  return (lists.here() or {}).prompt
    or vim.iter(state.review.prompts):find(function(prompt)
      return hunk ~= nil and prompt.id == hunk.hunk.prompt
    end)
end

---@param verb "keep"|"undo"|"diff"
---@param scope? string one of SCOPES. By default, what the cursor is on
function M.act(verb, scope, command)
  local function run(subject, more, named)
    local offered = vim.tbl_filter(function(action)
      return vim.list_contains(VERBS[verb], action.name)
    end, subject and subject.actions or {})
    if #offered == 1 then
      actions.run(offered[1], more, named)
    elseif #offered > 1 then -- one for each workspace
      actions.offer(offered, subject.text)
    elseif state.review.files == 0 then
      notices.reply("nothing to review.")
    elseif scope == "hunk" and #((diff.here() or {}).questions or {}) > 0 then
      notices.reply("what is in question is kept or undone for the whole file.")
    else
      notices.reply(
        ("no unreviewed %s under the cursor. :House next goes to one."):format(scope == "hunk" and "change" or scope)
      )
    end
  end
  local entry = lists.here()
  scope = scope or entry and (entry.file and "file" or entry.prompt and "prompt" or "all") or "hunk"
  if scope == "all" then
    run(state.review)
  elseif scope == "prompt" and (prompt_here() or #state.review.prompts == 0) then
    run(prompt_here())
  elseif scope == "prompt" then
    local function label(prompt)
      return ("%s  (%s)"):format(prompt.title, prompt.detail)
    end
    actions.select(state.review.prompts, (":House %s, which prompt?"):format(verb), label, function(prompt)
      run(prompt, nil, true)
    end)
  elseif scope == "file" or verb == "diff" then
    run(file_here())
  else
    local hunks = hunks_of(command)
    if verb == "undo" and hunks[1] and hunks[1].hunk.count > 0 then
      -- From further down in lines that go, the cursor would end up past the next hunk.
      vim.api.nvim_win_set_cursor(select(2, diff.here()) or 0, { hunks[1].top, 0 })
    end
    local ids = vim.tbl_map(function(found)
      return found.hunk.id
    end, hunks)
    run(hunks[1] and hunks[1].hunk, { hunks = ids })
  end
end

---What the menu offers here, from the narrowest to the widest.
---@return table[] actions
function M.offered()
  local hunk = nearest()
  local offered = vim.list_slice(hunk and hunk.distance == 0 and hunk.hunk.actions or {})
  for _, part in ipairs({
    { "this file", file_here() },
    { "this prompt", prompt_here() },
    { "everything", state.review },
  }) do
    for _, action in ipairs(part[2] and part[2].actions or {}) do
      local title = action.name == "showReview" and ("%s of %s"):format(action.title, part[1]) or action.title
      table.insert(offered, vim.tbl_extend("force", action, { title = title }))
    end
  end
  return offered
end

function M.redo()
  local offered = vim.tbl_filter(function(action)
    return action.name == "redo"
  end, state.review.actions)
  if #offered > 1 then
    actions.offer(offered, "Redo where?")
  elseif offered[1] then
    actions.run(offered[1])
  else
    notices.reply("nothing to redo.")
  end
end

---Let the person pick among all the changes that can be undone, whether approved, kept or unreviewed.
---@param prompt string
---@param chosen fun(past: table)
---@param skip? integer
function M.pick_past(prompt, chosen, skip)
  local history = server.required() and server.request("house/history", { skip = skip })
  if not history or #history.changes == 0 then
    return notices.reply("no change has been made here that could be undone.")
  end
  local older = { label = ("%d older changes…"):format(history.more), detail = "" }
  local function label(past)
    return vim.trim(("%s  %s"):format(past.label, past.detail))
  end
  local items = vim.list_extend(vim.list_slice(history.changes), history.more > 0 and { older } or {})
  actions.select(items, prompt, label, function(past)
    if past == older then
      M.pick_past(prompt, chosen, (skip or 0) + #history.changes)
    else
      chosen(past)
    end
  end)
end

function M.history()
  M.pick_past("Which change?", function(past)
    actions.offer(past.actions, past.label, true)
  end)
end

return M
