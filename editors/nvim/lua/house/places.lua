-- Getting to what waits: the next question, and the quickfix list.

local diff = require("house.diff")
local documents = require("house.documents")
local notices = require("house.notices")
local state = require("house.state")

local M = {}

local visited ---@type string?
local list_id = -1

---@alias house.Place { key: string, uri: string, line: integer?, name: string, text: string }

---Each file of each question, then each session that waits with no question.
---@param every_hunk? boolean
---@return house.Place[]
local function places(every_hunk)
  local found, asking = {}, {}
  local function add(id, uri, range, name, text)
    table.insert(found, { key = id .. uri, uri = uri, line = range and range.start.line + 1, name = name, text = text })
  end
  for _, question in ipairs(state.view.questions) do
    local text = ("%s %s: %s"):format(question.kind, question.id, question.message)
    asking[question.session] = true
    if #question.files == 0 then
      add(question.id, question.uri, nil, "session " .. question.session, text)
    end
    for _, file in ipairs(question.files) do
      for index = 1, every_hunk and math.max(1, #file.hunks) or 1 do
        add(question.id, file.uri, (file.hunks[index] or question).range, file.path, text)
      end
    end
  end
  for _, session in ipairs(state.status.sessions) do
    if session.attention and not asking[session.id] then
      add(session.id, session.uri, nil, "session " .. session.id, ("%s: %s"):format(session.text, session.title))
    end
  end
  return found
end

---@param step 1|-1
local function move(step)
  local all = places()
  if #all == 0 then
    return notices.reply("nothing waits.")
  end
  diff.close()
  local index = step == 1 and 1 or #all
  for at, place in ipairs(all) do
    if place.key == visited and vim.uri_to_bufnr(place.uri) == vim.api.nvim_get_current_buf() then
      index = (at + step - 1) % #all + 1
    end
  end
  visited = all[index].key
  documents.show(all[index].uri, all[index].line)
  notices.withdraw(function(notice)
    return notice.question ~= nil
  end)
  notices.echo(("(%d of %d) %s"):format(index, #all, all[index].text))
end

function M.next()
  move(1)
end

function M.prev()
  move(-1)
end

function M.open()
  if #places() == 0 and state.status.sessions[1] then
    return documents.show(state.status.sessions[1].uri)
  end
  M.next()
end

local function items()
  return vim.tbl_map(function(place)
    return { bufnr = vim.uri_to_bufnr(place.uri), module = place.name, lnum = place.line or 1, text = place.text }
  end, places(true))
end

function M.quickfix()
  if #places() == 0 then
    return notices.reply("nothing waits.")
  end
  diff.close()
  vim.fn.setqflist({}, vim.fn.getqflist({ id = 0 }).id == list_id and "r" or " ", { title = "house", items = items() })
  list_id = vim.fn.getqflist({ id = 0 }).id
  vim.cmd("botright copen")
end

function M.setup(group)
  vim.api.nvim_create_autocmd("User", {
    group = group,
    pattern = "HouseUpdate",
    -- Not at once: the list must not change while :cc is loading one of its entries.
    callback = vim.schedule_wrap(function()
      if list_id > 0 and vim.fn.getqflist({ id = list_id }).id == list_id then
        vim.fn.setqflist({}, "u", { id = list_id, items = items() })
      end
    end),
  })
end

return M
