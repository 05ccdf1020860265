-- The person's comments to the agent: writing one, and showing under its line whether it has arrived.

local actions = require("house.actions")
local notices = require("house.notices")
local pages = require("house.pages")
local paint = require("house.paint")
local server = require("house.server")
local state = require("house.state")

local M = {}

local namespace = vim.api.nvim_create_namespace("house.comments")
---@type table<integer, { page: house.Page?, comments: table[], marks: table<string, integer> }>
local drawn = {}

---@param words string with none, the server asks for them
function M.add(words, command)
  if vim.api.nvim_buf_get_name(0) == "" or vim.bo.buftype == "quickfix" then
    return notices.reply("a comment goes on a line of a file that the agent changed.")
  end
  local text = words ~= "" and words or nil
  server.execute("house.comment", { uri = vim.uri_from_bufnr(0), line = command.line1 - 1, text = text })
end

local function comments_in(buffer)
  return vim.tbl_filter(function(comment)
    return state.buffer(comment.uri) == buffer
  end, state.review.comments)
end

---The comment on the cursor's line that offers an action. The person is told if there is none.
---@return table? comment
---@return table? action
local function unsent_here(name)
  local buffer = vim.api.nvim_get_current_buf()
  for _, comment in ipairs(drawn[buffer] and drawn[buffer].comments or {}) do
    local mark, action = drawn[buffer].marks[comment.id], actions.find(comment, { name })
    local line = mark and vim.api.nvim_buf_get_extmark_by_id(buffer, namespace, mark, {})[1] or comment.line or 0
    if action and line == vim.fn.line(".") - 1 then
      return comment, action
    end
  end
  notices.reply("this line has no comment that is still to be sent.")
end

---@param words string the comment's new text. With none, the person edits the old one
function M.reword(words)
  local comment, action = unsent_here("editComment")
  if comment and action and words ~= "" then
    actions.run(action, { text = words })
  elseif comment and action then
    vim.ui.input({ prompt = "Your comment: ", default = comment.text }, function(text)
      return text and actions.run(action, { text = text })
    end)
  end
end

function M.withdraw()
  local _, action = unsent_here("withdrawComment")
  if action then
    actions.run(action)
  end
end

local function place_of(comment)
  return ("%s %s"):format(comment.id, comment.line)
end

local function draw(buffer)
  local before = drawn[buffer] or { comments = {}, marks = {} }
  drawn[buffer] = nil
  if not vim.api.nvim_buf_is_loaded(buffer) then
    return
  end
  local comments, page, lines, marks = comments_in(buffer), pages.of(buffer, namespace), {}, {}
  -- Its mark has followed the typing since the server said where it is.
  for _, comment in ipairs(before.comments) do
    local mark = before.marks[comment.id]
    lines[place_of(comment)] = mark and vim.api.nvim_buf_get_extmark_by_id(buffer, namespace, mark, {})[1]
  end
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  for _, comment in ipairs(page and comments or {}) do
    ---@cast page house.Page
    local arrived = comment.delivered and { "✓ " .. comment.state, "HouseGood" }
      or { comment.state .. ". :House reword · withdraw", "HouseHint" }
    local caption = paint.caption(page, { { "You: " .. comment.text, "HouseComment" }, arrived })
    marks[comment.id] = paint.hang(page, lines[place_of(comment)] or comment.line or 0, caption, false)
  end
  drawn[buffer] = #comments > 0 and { page = page, comments = comments, marks = marks } or nil
end

local function update()
  local buffers = vim.tbl_map(function()
    return true
  end, drawn)
  for _, comment in ipairs(state.review.comments) do
    buffers[state.buffer(comment.uri) or -1] = true
  end
  for buffer in pairs(buffers) do
    if not (drawn[buffer] and vim.deep_equal(drawn[buffer].comments, comments_in(buffer))) then
      draw(buffer)
    end
  end
end

function M.setup(on)
  on("User", update, "HouseUpdate")
  on(
    { "BufReadPost", "FileChangedShellPost" },
    vim.schedule_wrap(function(event)
      drawn[event.buf] = drawn[event.buf] and { comments = {}, marks = {} }
      update()
    end)
  )
  pages.watch(namespace, drawn, draw)
end

return M
