-- The two quickfix lists, which stay current: every place to look at, and the files under the prompts that changed them.

local diff = require("house.diff")
local keys = require("house.keys")
local notices = require("house.notices")
local server = require("house.server")
local state = require("house.state")
local waiting = require("house.waiting")

local M = {}

local KEYS = {
  { lhs = "a", label = "keep", rhs = "<Plug>(house-keep)" },
  { lhs = "u", label = "undo", rhs = "<Plug>(house-undo)" },
  { lhs = "d", label = "diff", rhs = "<Plug>(house-diff)" },
  { lhs = "q", label = "close", rhs = "<Cmd>cclose<CR>" },
}
local KINDS = { add = "added", change = "changed", delete = "removed" }
local MOST_PATH_CELLS = 48

local namespace = vim.api.nvim_create_namespace("house.list")
local places_id, review_id = -1, -1
local listed = {} ---@type table the review that each list was made from
local hunks = {} ---@type table[] the server's FileHunks, for the list of places
---@type { prompt: table?, file: table?, chunks: [string, string?][] }[] the lines of the review's list
local entries = {}

local function exists(id)
  return id > 0 and vim.fn.getqflist({ id = id }).id == id
end

---Make a list the current one, and open its window.
---@return integer id
local function open(id, what)
  diff.close()
  vim.fn.setqflist({}, vim.fn.getqflist({ id = 0 }).id == id and "r" or " ", what)
  vim.cmd("botright copen")
  return vim.fn.getqflist({ id = 0 }).id
end

---What a hunk does, and its first line that isn't blank.
local function summary(file, hunk)
  if hunk.kind == "file" or file.status ~= "modified" then
    return file.detail
  end
  local line = vim.iter({ hunk.added, hunk.removed }):flatten():find(function(text)
    return text:find("%S") ~= nil
  end)
  return vim.trim(("%s: %s"):format(KINDS[hunk.kind], vim.trim(line or "blank lines")))
end

local function place_items()
  local items = vim.tbl_map(function(place)
    return { bufnr = state.add_buffer(place.uri), module = place.name, lnum = place.line or 1, text = place.text }
  end, waiting.places(true))
  for _, file in ipairs(hunks) do
    local buffer = state.add_buffer(file.uri)
    for _, hunk in ipairs(file.hunks) do
      table.insert(items, { bufnr = buffer, module = file.path, lnum = hunk.line + 1, text = summary(file, hunk) })
    end
  end
  return items
end

local function review_entries()
  local review, width = state.review, 0
  for _, prompt in ipairs(review.prompts) do
    for _, file in ipairs(prompt.files) do
      width = math.min(MOST_PATH_CELLS, math.max(width, vim.api.nvim_strwidth(file.path)))
    end
  end
  local found = { { chunks = { { review.text }, { review.cut ~= "" and "  " .. review.cut or "", "HouseProblem" } } } }
  for _, prompt in ipairs(review.prompts) do
    local heading = { { prompt.title, "HousePrompt" }, { "  " .. prompt.detail, "HouseHint" } }
    table.insert(found, { prompt = prompt, chunks = heading })
    for _, file in ipairs(prompt.files) do
      local flagged, gap = #file.flags > 0, (" "):rep(math.max(0, width - vim.api.nvim_strwidth(file.path)) + 2)
      local chunks = {
        { flagged and "⚑ " or "  ", "HouseProblem" },
        { file.path .. gap, "Directory" },
        { file.detail, flagged and "HouseProblem" or nil },
      }
      table.insert(found, { prompt = prompt, file = file, chunks = chunks })
    end
  end
  return found
end

local function text_of(entry)
  return table.concat(vim.tbl_map(function(chunk)
    return chunk[1]
  end, entry.chunks))
end

local function review_list()
  listed.review, entries = state.review, review_entries()
  local items = vim.tbl_map(function(entry)
    local file = entry.file
    return file and { bufnr = state.add_buffer(file.uri), lnum = file.line + 1, text = file.detail }
      or { text = text_of(entry), valid = 0 }
  end, entries)
  local function lines(part)
    return vim.tbl_map(text_of, vim.list_slice(entries, part.start_idx, part.end_idx))
  end
  return { title = "house review", items = items, quickfixtextfunc = lines }
end

local function in_review_list()
  return vim.fn.win_gettype() == "quickfix" and vim.fn.getqflist({ id = 0 }).id == review_id
end

---A line of the review's list, if the current window shows that.
---@return { prompt: table?, file: table? }?
function M.at(row)
  return in_review_list() and entries[row] or nil
end

---The line of the review's list that the cursor is on.
function M.here()
  return M.at(vim.fn.line("."))
end

local dressed = false

---The quickfix window has the colours and the keys only while it shows the review.
local function dress()
  local list = vim.fn.getqflist({ id = 0, winid = 0, qfbufnr = 0 })
  local ours = list.id == review_id
  if list.winid == 0 or not (ours or dressed) then
    return
  end
  dressed = ours
  vim.api.nvim_buf_clear_namespace(list.qfbufnr, namespace, 0, -1)
  vim.bo[list.qfbufnr].syntax = ours and "" or "qf"
  vim.wo[list.winid][0].winbar = ours and " %#HouseKey#Enter%* go  " .. keys.legend(KEYS) or ""
  for row, entry in ipairs(ours and entries or {}) do
    local column = 0
    for _, chunk in ipairs(entry.chunks) do
      local mark = { end_col = column + #chunk[1], hl_group = chunk[2], strict = false }
      vim.api.nvim_buf_set_extmark(list.qfbufnr, namespace, row - 1, column, mark)
      column = mark.end_col
    end
  end
  if vim.api.nvim_get_current_win() == list.winid then
    keys.lend(ours and KEYS or {})
  end
end

function M.places()
  listed.places = state.review
  hunks = state.review.files > 0 and (server.request("house/hunks", {}) or {}).files or {}
  local items = place_items()
  if #items == 0 then
    return notices.reply("nothing waits.")
  end
  places_id = open(places_id, { title = "house", items = items })
  dress()
end

function M.review()
  if state.review.files == 0 then
    return notices.reply("nothing to review.")
  end
  review_id = open(review_id, review_list())
  dress()
  vim.cmd("normal! gg2j")
end

---Give a list new items, and leave its window's cursor where it is.
local function replace(id, what)
  local window = vim.fn.getqflist({ winid = 0 }).winid
  local view = window ~= 0 and vim.api.nvim_win_call(window, vim.fn.winsaveview)
  vim.fn.setqflist({}, "u", vim.tbl_extend("force", what, { id = id }))
  if view then
    vim.api.nvim_win_call(window, function()
      vim.fn.winrestview(view)
    end)
  end
end

local function update()
  if exists(review_id) and listed.review ~= state.review then
    replace(review_id, review_list())
    dress()
  end
  if exists(places_id) and listed.places ~= state.review then
    listed.places = state.review
    server.request("house/hunks", {}, function(reply)
      hunks, listed.view = reply.files, nil
      vim.schedule(update)
    end)
  end
  if exists(places_id) and (listed.view ~= state.view or listed.status ~= state.status) then
    listed.view, listed.status = state.view, state.status
    replace(places_id, { items = place_items() })
  end
end

function M.setup(on)
  -- Not at once: a list must not change while :cc is loading one of its entries.
  on("User", vim.schedule_wrap(update), "HouseUpdate")
  on("FileType", vim.schedule_wrap(dress), "qf")
  on("WinEnter", function()
    if in_review_list() then
      keys.lend(KEYS)
    end
  end)
end

return M
