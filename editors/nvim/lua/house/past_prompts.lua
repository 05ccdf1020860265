-- The list of prompts: a prompt's diff, going back to before one, and committing its lines or its session's.

local actions = require("house.actions")
local keys = require("house.keys")
local notices = require("house.notices")
local server = require("house.server")
local state = require("house.state")

local M = {}

local NAME, MOST_ROWS = "[house prompts]", 16
local NO_CHANGES = "that prompt has no changes left."
local NO_COMMIT = "that has no lines that could be committed to a git repository."

local namespace = vim.api.nvim_create_namespace("house.prompts")
---@type { buffer: integer, prompts: table[], more: boolean, review: table }? each prompt has two lines
local list

local function is_open()
  return list ~= nil and vim.api.nvim_buf_is_valid(list.buffer)
end

---The prompt whose diff this is, or whose lines in the list have the cursor.
---@return { actions: table[] }?
local function prompt_here()
  if list and list.buffer == vim.api.nvim_get_current_buf() then
    return list.prompts[math.ceil(vim.fn.line(".") / 2)]
  end
  local change = actions.in_diff()
  return change and actions.find(change, { "goBack" }) and change or nil
end

local function draw()
  local shown, lines = assert(list), {}
  for _, prompt in ipairs(shown.prompts) do
    vim.list_extend(lines, { " " .. prompt.title, "   " .. prompt.detail })
  end
  table.insert(lines, shown.more and " Earlier prompts…" or nil)
  vim.bo[shown.buffer].modifiable = true
  vim.api.nvim_buf_set_lines(shown.buffer, 0, -1, false, lines)
  vim.bo[shown.buffer].modifiable = false
  vim.api.nvim_buf_clear_namespace(shown.buffer, namespace, 0, -1)
  for row, line in ipairs(lines) do
    local mark = { end_col = #line, hl_group = row % 2 == 1 and "HousePrompt" or "HouseHint" }
    vim.api.nvim_buf_set_extmark(shown.buffer, namespace, row - 1, 0, mark)
  end
end

---@param skip? integer
---@return { prompts: table[], more: boolean }?
local function fetch(skip)
  local reply = server.required() and server.request("house/prompts", { skip = skip })
  if reply and #reply.prompts > 0 then
    return reply
  elseif server.client() then
    notices.reply(reply and "no agent has been given a prompt here yet." or "the server is busy. Try again.")
  end
end

---Run one of a prompt's actions. With no prompt under the cursor, the person picks one.
---@param names string[]
---@param question string
---@param none string what to say if the prompt has no such action
---@param more? table fields to add to its argument
local function act(names, question, none, more)
  local function run(prompt)
    local offered = vim.tbl_filter(function(action)
      return vim.list_contains(names, action.name)
    end, prompt.actions)
    if #offered == 0 then
      return notices.reply(none)
    elseif #offered == 1 then
      return actions.run(offered[1], more)
    end
    actions.select(offered, question, function(action)
      return action.title
    end, function(action)
      actions.run(action, more)
    end)
  end
  local here = prompt_here()
  local reply = not here and fetch()
  if here then
    run(here)
  elseif reply then
    actions.select(reply.prompts, question, function(prompt)
      return ("%s  (%s)"):format(prompt.title, prompt.detail)
    end, run)
  end
end

function M.go_back()
  act({ "goBack" }, "Go back to before which prompt?", NO_CHANGES)
end

---@param words string "prompt" or "session", or neither to be asked, and then the commit's message, if it is given
function M.commit(words)
  local first, rest = words:match("^(%S*)%s*(.*)$")
  local name = ({ prompt = "commitPrompt", session = "commitSession" })[first]
  if words ~= "" and not name then
    return notices.reply(":House commit takes `prompt` or `session`, and then the message.")
  end
  local names = name and { name } or { "commitPrompt", "commitSession" }
  act(names, "Commit which lines?", NO_COMMIT, { text = rest ~= "" and rest or nil })
end

local function show_diff_or_more()
  if prompt_here() then
    return act({ "showPrompt" }, "", NO_CHANGES)
  end
  local shown = assert(list)
  local reply = fetch(#shown.prompts)
  if reply then
    shown.prompts, shown.more = vim.list_extend(shown.prompts, reply.prompts), reply.more
    draw()
  end
end

local KEYS = {
  { lhs = "<CR>", label = "diff", rhs = show_diff_or_more },
  { lhs = "d", label = "", rhs = show_diff_or_more },
  { lhs = "b", label = "go back to before it", rhs = "<Plug>(house-back)" },
  { lhs = "c", label = "commit it", rhs = "<Plug>(house-commit-prompt)" },
  { lhs = "C", label = "commit its session", rhs = "<Plug>(house-commit-session)" },
  { lhs = "q", label = "close", rhs = "<Cmd>quit<CR>" },
}

function M.open()
  local reply = fetch()
  if not reply then
    return
  elseif list and is_open() then
    vim.api.nvim_buf_delete(list.buffer, { force = true })
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.api.nvim_buf_set_name(buffer, NAME)
  vim.bo[buffer].bufhidden, vim.bo[buffer].modeline = "wipe", false
  list = { buffer = buffer, prompts = reply.prompts, more = reply.more, review = state.review }
  draw()
  local height = math.min(vim.api.nvim_buf_line_count(buffer), MOST_ROWS) + 1 -- and the keys
  vim.api.nvim_open_win(buffer, true, { split = "below", win = -1, height = height })
  vim.cmd("setlocal nonumber norelativenumber nowrap nolist nodiff signcolumn=no cursorline winfixbuf winfixheight")
  vim.wo[0][0].winbar = " " .. keys.legend(KEYS):gsub("<CR>", "Enter")
  for _, key in ipairs(KEYS) do
    vim.keymap.set("n", key.lhs, key.rhs, { buffer = buffer, nowait = true, desc = "house: " .. key.label })
  end
end

---The first page stays current. A list that the person has made longer stays as it is.
local function update()
  local shown = list
  if not (shown and is_open()) or shown.review == state.review then
    return
  end
  shown.review = state.review
  server.request("house/prompts", {}, function(reply)
    if list == shown and is_open() and #reply.prompts >= #shown.prompts then
      shown.prompts, shown.more = reply.prompts, reply.more
      draw()
    end
  end)
end

function M.setup(on)
  on("User", update, "HouseUpdate")
end

return M
