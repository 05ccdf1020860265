-- Going round what waits for an answer, and then the unreviewed hunks.

local diff = require("house.diff")
local documents = require("house.documents")
local gutter = require("house.gutter")
local lists = require("house.lists")
local notices = require("house.notices")
local server = require("house.server")
local state = require("house.state")
local waiting = require("house.waiting")

local M = {}

local LAST_LINE = 2 ^ 31 - 1

local visited ---@type string? the place that the cursor was last taken to, unless that was a hunk
local arrived = {} ---@type { buffer: integer?, cursor: integer?, line: integer? } at a hunk, which may be below the last line
local seen = {} ---@type table<string, boolean>

---@param all house.Place[]
local function go_to_place(all, index)
  visited = all[index].key
  seen[visited] = true
  documents.show(all[index].uri, all[index].line)
  notices.withdraw(function(notice)
    return notice.question ~= nil
  end)
  notices.echo(("(%d of %d) %s"):format(index, #all, all[index].text))
end

local function go_to_hunk(hunk)
  visited = nil
  documents.show(hunk.uri, hunk.line + 1)
  arrived = { buffer = vim.api.nvim_get_current_buf(), cursor = vim.fn.line("."), line = hunk.line }
  gutter.fetch(arrived.buffer)
  notices.echo(hunk.text)
end

---@param step 1|-1
---@param line? integer from 0, in the current buffer. With none, the first or the last hunk of all
---@return { uri: string, line: integer, text: string }?
local function hunk_after(step, line)
  local uri = line and vim.api.nvim_buf_get_name(0) ~= "" and vim.uri_from_bufnr(0) or nil
  local from = { uri = uri, line = uri and line, backwards = step == -1, skipQuestions = true }
  return state.review.files > 0 and server.request("house/next", from) or nil
end

---@param step 1|-1
---@param by_file boolean
local function move_in_diff(step, by_file)
  local line = vim.fn.line(".")
  vim.cmd(by_file and "" or "silent! normal! " .. (step == 1 and "]c" or "[c"))
  if vim.fn.line(".") == line then
    diff.turn(step)
  end
end

---@param step 1|-1
---@param words string "file" skips the rest of this one
local function move(step, words)
  if words ~= "" and words ~= "file" then
    return notices.reply(":House next and :House prev take nothing, or `file`.")
  end
  local all, at, unseen = waiting.places(), nil, nil
  for index, place in ipairs(all) do
    at = place.key == visited and state.buffer(place.uri) == vim.api.nvim_get_current_buf() and index or at
    unseen = not seen[place.key] and (step == -1 or not unseen) and index or unseen
  end
  if vim.w.house_diff and vim.w.house_diff.review and not unseen then
    return move_in_diff(step, words == "file")
  elseif #all == 0 and state.review.files == 0 then
    return notices.reply("nothing waits, and there is nothing to review.")
  end
  diff.close()
  local index = at and all[at + step] and at + step or unseen
  if index then
    return go_to_place(all, index)
  end
  local stayed = arrived.buffer == vim.api.nvim_get_current_buf() and arrived.cursor == vim.fn.line(".")
  local line = words == "file" and (step == 1 and LAST_LINE or 0) or stayed and arrived.line or vim.fn.line(".") - 1
  local hunk = hunk_after(step, not at and line or nil)
  local comes_round = #all > 0 and not at and vim.deep_equal(hunk, hunk_after(step))
  if hunk and not comes_round then
    go_to_hunk(hunk)
  elseif #all > 0 then
    go_to_place(all, step == 1 and 1 or #all)
  end
end

function M.next(words)
  move(1, words or "")
end

function M.prev(words)
  move(-1, words or "")
end

function M.open()
  if #waiting.places() > 0 then
    seen = {}
    M.next()
  elseif state.review.files > 0 then
    lists.review()
  elseif state.status.sessions[1] then
    documents.show(state.status.sessions[1].uri)
  else
    M.next()
  end
end

return M
