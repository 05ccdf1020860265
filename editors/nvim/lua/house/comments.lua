-- The person's comments to the agent: writing one, and showing under its line whether it has arrived.

local notices = require("house.notices")
local pages = require("house.pages")
local paint = require("house.paint")
local server = require("house.server")
local state = require("house.state")

local M = {}

local namespace = vim.api.nvim_create_namespace("house.comments")
---@type table<integer, { page: house.Page?, comments: table[], marks: table<string, integer> }>
local drawn = {}
local texts = {} ---@type table<string, string> the line that each comment is about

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

---The server gives a comment's line as it was on disk. Unsaved typing and later changes may have moved that line.
local function line_of(buffer, comment)
  local line, path = comment.line or 0, vim.uri_to_fname(comment.uri)
  texts[comment.id] = texts[comment.id]
    or vim.fn.filereadable(path) == 1 and vim.fn.readfile(path, "", line + 1)[line + 1]
    or nil
  local nearest = math.huge
  for number, text in ipairs(comment.line and vim.api.nvim_buf_get_lines(buffer, 0, -1, false) or {}) do
    if text == texts[comment.id] and math.abs(number - 1 - line) < math.abs(nearest - line) then
      nearest = number - 1
    end
  end
  return nearest < math.huge and nearest or line
end

local function draw(buffer)
  local before = drawn[buffer] and drawn[buffer].marks or {}
  drawn[buffer] = nil
  if not vim.api.nvim_buf_is_loaded(buffer) then
    return
  end
  local comments, page, lines, marks = comments_in(buffer), pages.of(buffer, namespace), {}, {}
  -- Its mark has followed the typing since the server said where it is.
  for id, mark in pairs(before) do
    lines[id] = vim.api.nvim_buf_get_extmark_by_id(buffer, namespace, mark, {})[1]
  end
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  for _, comment in ipairs(page and comments or {}) do
    ---@cast page house.Page
    local arrived = comment.delivered and { "✓ " .. comment.state, "HouseGood" } or { comment.state, "HouseHint" }
    local caption = paint.caption(page, { { "You: " .. comment.text, "HouseComment" }, arrived })
    marks[comment.id] = paint.hang(page, lines[comment.id] or line_of(buffer, comment), caption, false)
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
