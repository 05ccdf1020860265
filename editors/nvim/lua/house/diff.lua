-- A change side by side, in a tab page of its own.

local actions = require("house.actions")
local notices = require("house.notices")
local state = require("house.state")

local M = {}

-- Keys that mean nothing in a read-only buffer, each with the action that the server must offer for it.
local KEYS = {
  { "a", "approve", "approve" },
  { "a", "keep", "keep" },
  { "o", "once", "approveOnce" },
  { "s", "hunk", "approveHunk" },
  { "A", "folder", "approveFolder" },
  { "d", "deny", "deny" },
  { "r", "revert", "revert" },
  { "u", "undo", "undo" },
}

---@type { change: table, index: integer, windows: integer[], from: integer, asks: boolean, keys: table }?
local shown

local function escape(text)
  return (text:gsub("%%", "%%%%"))
end

local function offers(change, file, name)
  return vim.iter({ change, unpack(file.hunks) }):any(function(subject)
    return actions.find(subject, { name }) ~= nil
  end)
end

---Take the keys away again: the buffer of a new file is also read outside the diff.
local function unmap()
  for _, key in ipairs(shown and shown.keys or {}) do
    pcall(vim.keymap.del, key.mode, key.lhs, { buffer = key.buffer })
  end
end

function M.close()
  local closing = shown
  unmap()
  shown = nil
  if not closing then
    return
  end
  local inside = vim.list_contains(closing.windows, vim.api.nvim_get_current_win())
  for _, window in ipairs(vim.tbl_filter(vim.api.nvim_win_is_valid, closing.windows)) do
    vim.fn.win_execute(window, "diffoff | setlocal winbar< nowinfixbuf")
    -- The last window of all can't be closed.
    if not pcall(vim.api.nvim_win_close, window, true) then
      vim.w[window].house_diff = nil
      vim.fn.win_execute(window, "enew")
    end
  end
  if inside and vim.api.nvim_win_is_valid(closing.from) then
    vim.api.nvim_set_current_win(closing.from)
  end
end

---@param index integer which of the change's files
local function show_file(index)
  local diff = assert(shown)
  local change, file = diff.change, diff.change.files[index]
  local keys, legend = {}, {}
  local function key(lhs, label, rhs, mode)
    table.insert(keys, { lhs = lhs, rhs = rhs, mode = mode or "n", label = label })
    table.insert(legend, ("%%#HouseKey#%s%%* %s"):format(lhs, label))
  end
  for _, entry in ipairs(KEYS) do
    if offers(change, file, entry[3]) then
      key(entry[1], entry[2], ("<Plug>(house-%s)"):format(entry[2]), entry[2] == "hunk" and { "n", "x" } or nil)
    end
  end
  if #change.files > 1 then
    key("<Tab>", "next file", function()
      show_file(index % #change.files + 1)
    end)
  end
  key("q", "close", M.close)

  local count = #change.files > 1 and (" (%d of %d)"):format(index, #change.files) or ""
  local note = file.note ~= "" and ", " .. file.note or ""
  local bars =
    { escape((" %s%s: %s%s"):format(file.path, count, file.status, note)), " " .. table.concat(legend, "  ") }
  unmap()
  diff.keys = {}
  for side, uri in ipairs({ file.beforeUri, file.afterUri }) do
    local window, buffer = diff.windows[side], vim.uri_to_bufnr(uri)
    vim.fn.win_execute(window, "diffoff | setlocal nowinfixbuf")
    vim.w[window].house_diff = change
    vim.api.nvim_win_set_buf(window, buffer)
    vim.fn.win_execute(window, "diffthis | setlocal winfixbuf")
    vim.wo[window][0].winbar = bars[side]
    for _, map in ipairs(keys) do
      vim.keymap.set(map.mode, map.lhs, map.rhs, { buffer = buffer, nowait = true, desc = "house: " .. map.label })
      table.insert(diff.keys, { mode = map.mode, lhs = map.lhs, buffer = buffer })
    end
  end
  local first = file.hunks[1]
  vim.fn.win_execute(diff.windows[2], first and ("normal! %dG"):format(first.newStart + 1) or "silent! normal! gg]c")
end

---@param change { id: string, title: string, files: table[], actions: table[] }
function M.open(change)
  M.close()
  if #change.files == 0 then
    return
  end
  notices.withdraw(function(notice)
    return notice.question == change.id
  end)
  local from = vim.api.nvim_get_current_win()
  vim.cmd("tabnew | setlocal bufhidden=wipe nobuflisted | rightbelow vsplit")
  change = vim.tbl_extend("keep", change, { message = change.title })
  local windows = { vim.fn.win_getid(1), vim.fn.win_getid(2) }
  shown = { change = change, windows = windows, from = from, asks = state.question(change.id) ~= nil, keys = {} }
  show_file(1)
end

function M.setup(group)
  vim.api.nvim_create_autocmd("User", {
    group = group,
    pattern = "HouseUpdate",
    callback = vim.schedule_wrap(function()
      if shown and shown.asks and not state.question(shown.change.id) then
        M.close()
      end
    end),
  })
  vim.api.nvim_create_autocmd("WinClosed", {
    group = group,
    callback = vim.schedule_wrap(function(event)
      if shown and vim.list_contains(shown.windows, tonumber(event.match)) then
        M.close()
      end
    end),
  })
end

return M
