-- Which questions, hunks, files and rows the windows have in view. It is looked at after each redraw.

local actions = require("house.actions")
local gutter = require("house.gutter")
local lists = require("house.lists")
local sight = require("house.sight")
local state = require("house.state")

local M = {}

---@param subject? { actions: table[] } a file, a prompt or the whole review
---@return string[]
local function targets_of(subject)
  local keep = subject and actions.find(subject, { "keepFile", "keepPrompt", "keepAll" })
  return keep and sight.targets_of(keep.command, keep.arguments[1]) or {}
end

---@return string[] targets those in view in the current window
---@return string surroundings which the person's own typing doesn't change
local function in_text()
  local buffer = vim.api.nvim_get_current_buf()
  local targets = targets_of(state.hunks[buffer])
  local surroundings = { buffer, vim.bo.buftype == "" and not vim.bo.modified and vim.b.changedtick or 0 }
  for _, question in ipairs(state.view.questions) do
    if actions.distance(question) then
      table.insert(surroundings, question.id)
    end
    if actions.is_in_view(question) then
      table.insert(targets, question.id)
    end
  end
  local top, bottom = vim.fn.line("w0"), vim.fn.line("w$")
  for _, drawn in ipairs(gutter.hunks(buffer)) do
    table.insert(surroundings, drawn.hunk.id)
    if drawn.top <= bottom and top <= drawn.bottom and actions.are_lines_in_view(drawn.top, drawn.bottom) then
      vim.list_extend(targets, { drawn.hunk.id, drawn.hunk.prompt })
    end
  end
  return targets, table.concat(surroundings, " ")
end

local function look()
  ---@type house.Shown, house.Shown
  local text, list = { [sight.EVERYTHING] = state.review.text }, { [sight.EVERYTHING] = state.review.text }
  local function add(shown, targets, surroundings)
    for _, target in ipairs(targets) do
      shown[target] = (shown[target] or "") .. surroundings
    end
  end
  for _, window in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
    vim.api.nvim_win_call(window, function()
      if vim.fn.win_gettype() ~= "quickfix" then
        return add(text, in_text())
      end
      for row = vim.fn.line("w0"), vim.fn.line("w$") do
        local entry = lists.at(row)
        add(list, targets_of(entry and (entry.file or entry.prompt)), row .. vim.fn.getline(row))
      end
    end)
  end
  sight.show("text", text)
  sight.show("list", list)
end

function M.setup()
  sight.rely_on(look)
  local is_due = false
  local function look_when_drawn()
    is_due = false
    look()
  end
  local was_idle = true
  vim.api.nvim_set_decoration_provider(vim.api.nvim_create_namespace("house.screen"), {
    on_end = function()
      local is_idle = #state.view.questions == 0 and state.review.files == 0
      if not is_due and not (is_idle and was_idle) then
        is_due = true
        vim.defer_fn(look_when_drawn, vim.fn.mode() == "i" and 300 or 0) -- a keystroke mustn't pay for it
      end
      was_idle = is_idle
    end,
  })
end

return M
