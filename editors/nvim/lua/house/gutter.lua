-- Unreviewed hunks in the gutter and in place. Extmarks carry them through typing, so a keystroke draws nothing.

local config = require("house.config")
local invisible = require("house.invisible")
local pages = require("house.pages")
local paint = require("house.paint")
local rows = require("house.rows")
local server = require("house.server")
local state = require("house.state")

local M = {}

-- Longer than Neovim holds back a change from the server, so that places aren't for an earlier text.
local PAUSE_MS = 300
local HINT = " :House keep · undo · comment  "
local SIGNS = {
  add = { "┃", "HouseAddedSign" },
  change = { "┃", "HouseChangedSign" },
  delete = { "▔", "HouseRemovedSign" },
  file = { "┃", "HouseChangedSign" },
}

local namespace = vim.api.nvim_create_namespace("house.review")
local label_namespace = vim.api.nvim_create_namespace("house.label")

---@alias house.Drawn { look: table, marks: integer[], past_end: boolean } the first mark has the hunk's lines
---@type table<integer, { page: house.Page?, inline: boolean, hunks: table<string, house.Drawn> }>
local drawn = {}
local typed_at = {} ---@type table<integer, number>
local waiting = {} ---@type table<integer, boolean>

---Where a drawn hunk is now.
---@param entry house.Drawn
---@return integer line from 0
---@return integer count
local function place(buffer, entry)
  local row, _, more = unpack(vim.api.nvim_buf_get_extmark_by_id(buffer, namespace, entry.marks[1], { details = true }))
  return row + (entry.past_end and 1 or 0), more.end_row and more.end_row - row + 1 or 0
end

---A buffer's hunks as the person sees them, with their lines counted from 1. A deletion has the two lines around it.
---@return { hunk: table, top: integer, bottom: integer }[]
function M.hunks(buffer)
  local found, entries = {}, drawn[buffer] and drawn[buffer].hunks or {}
  for _, hunk in ipairs(state.hunks[buffer] and state.hunks[buffer].hunks or {}) do
    if entries[hunk.id] then
      local line, count = place(buffer, entries[hunk.id])
      table.insert(found, { hunk = hunk, top = count > 0 and line + 1 or line, bottom = line + math.max(count, 1) })
    end
  end
  return found
end

---Say whose change the cursor is on, as a blame line does.
local function label()
  local buffer, line = vim.api.nvim_get_current_buf(), vim.fn.line(".")
  vim.api.nvim_buf_clear_namespace(buffer, label_namespace, 0, -1)
  if not (drawn[buffer] and drawn[buffer].page and config.options.inline) or vim.fn.mode() ~= "n" then
    return
  end
  local here = vim.iter(M.hunks(buffer)):find(function(found)
    return found.top <= line and line <= found.bottom
  end)
  if here then
    local room = drawn[buffer].page.width - vim.fn.virtcol("$") - vim.api.nvim_strwidth(HINT)
    local text = { { HINT, "HouseKey" }, { room > 10 and rows.clip(here.hunk.label, room) or "", "HouseHint" } }
    vim.api.nvim_buf_set_extmark(buffer, label_namespace, line - 1, 0, { virt_text = text, hl_mode = "combine" })
  end
end

---Whether the cursor's line says whose hunk it is.
function M.has_label()
  return #vim.api.nvim_buf_get_extmarks(0, label_namespace, 0, -1, { limit = 1 }) > 0
end

local function is_picture(file)
  return file.binary ~= nil and file.binary.picture
end

---All that decides how a hunk is drawn, but for its place.
local function look_of(file, hunk)
  local first, last = hunk == file.hunks[1], hunk == file.hunks[#file.hunks]
  local whole = hunk.kind == "file" or file.status == "deleted" or file.status == "moved"
  return {
    kind = hunk.kind,
    removed = hunk.removed,
    added = hunk.added,
    edited = hunk.edited,
    new_file = file.status == "added",
    spelled = (hunk.note or "") ~= "",
    caption = {
      { first and whole and ("%s: %s"):format(file.path, file.detail) or "", "HouseComment" },
      { first and not whole and paint.flags(file.flags) or "", "HouseProblem" },
      { is_picture(file) and ":House picture shows it before and after" or "", "HouseHint" },
      { hunk.cut, "HouseProblem" },
      { last and file.cut or "", "HouseProblem" },
      { hunk.remark, "HouseComment" },
    },
  }
end

---Tint the lines of an edited hunk that are still the agent's.
---@return integer[] marks
local function tint_agents_lines(buffer, hunk)
  local marks = {}
  for offset = 0, math.min(hunk.count, vim.api.nvim_buf_line_count(buffer) - hunk.line) - 1 do
    if not vim.list_contains(hunk.edited.own, offset) then
      local tint = { line_hl_group = paint.ADDED.text, priority = 9 }
      table.insert(marks, vim.api.nvim_buf_set_extmark(buffer, namespace, hunk.line + offset, 0, tint))
    end
  end
  return marks
end

---@param page? house.Page with none, it gets only its sign
---@return house.Drawn
local function draw_hunk(buffer, page, hunk, look)
  local lines = vim.api.nvim_buf_line_count(buffer)
  local past_end, row = hunk.line >= lines, math.min(hunk.line, lines - 1)
  local is_tinted = page and hunk.count > 0 and not look.new_file -- all of a new file in green would hide its syntax
  local marks = {
    vim.api.nvim_buf_set_extmark(buffer, namespace, row, 0, {
      end_row = hunk.count > 0 and math.min(hunk.line + hunk.count, lines) - 1 or nil,
      end_right_gravity = hunk.count > 0 or nil,
      line_hl_group = is_tinted and not hunk.edited and paint.ADDED.text or nil,
      sign_text = past_end and "▁" or SIGNS[hunk.kind][1],
      sign_hl_group = SIGNS[hunk.kind][2],
      priority = 9, -- over gitsigns.nvim, under diagnostics
    }),
  }
  vim.list_extend(marks, invisible.spell(buffer, namespace, hunk.line, hunk.count))
  if page then
    local above = paint.caption(page, look.caption)
    vim.list_extend(above, paint.absent_lines(page, hunk.removed, hunk.added, paint.REMOVED))
    vim.list_extend(above, paint.absent_lines(page, hunk.edited and hunk.edited.replaced or {}, {}, paint.ADDED))
    vim.list_extend(marks, is_tinted and hunk.edited and tint_agents_lines(buffer, hunk) or {})
    table.insert(marks, #above > 0 and paint.hang(page, row, above, not past_end) or nil)
    vim.list_extend(marks, paint.words(page, hunk.line, hunk.added, hunk.removed))
    vim.list_extend(marks, paint.whitespace(page, hunk.line, look.spelled and #hunk.added or 0))
  end
  return { look = look, marks = marks, past_end = past_end }
end

local function erase(buffer)
  drawn[buffer] = nil
  if vim.api.nvim_buf_is_valid(buffer) then
    vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
    vim.api.nvim_buf_clear_namespace(buffer, label_namespace, 0, -1)
  end
end

---Draw the hunks that are new, or aren't where the server says.
local function draw(buffer)
  local file, page = state.hunks[buffer], pages.of(buffer, namespace)
  if not (file and vim.api.nvim_buf_is_loaded(buffer)) then
    return erase(buffer)
  end
  if
    not (drawn[buffer] and pages.alike(page, drawn[buffer].page) and drawn[buffer].inline == config.options.inline)
  then
    erase(buffer)
  end
  local old, new, on_top = drawn[buffer] and drawn[buffer].hunks or {}, {}, false
  for _, hunk in ipairs(file.hunks) do
    local look, entry = look_of(file, hunk), old[hunk.id]
    if entry and vim.deep_equal({ look, hunk.line, hunk.count }, { entry.look, place(buffer, entry) }) then
      new[hunk.id], old[hunk.id] = entry, nil
    else
      new[hunk.id] = draw_hunk(buffer, config.options.inline and page or nil, hunk, look)
      on_top = on_top or hunk.line == 0
    end
  end
  for _, entry in pairs(old) do
    for _, mark in ipairs(entry.marks) do
      vim.api.nvim_buf_del_extmark(buffer, namespace, mark)
    end
  end
  drawn[buffer] = { page = page, inline = config.options.inline, hunks = new }
  if on_top then
    pages.reveal_top(buffer)
  end
  label()
end

local function draw_at_a_pause(buffer)
  local wait = (typed_at[buffer] or -math.huge) + PAUSE_MS - vim.uv.now()
  if wait <= 0 then
    draw(buffer)
  elseif not waiting[buffer] then
    waiting[buffer] = true
    vim.defer_fn(function()
      waiting[buffer] = nil
      draw_at_a_pause(buffer)
    end, wait)
  end
end

---@param file table the server's FileHunks
function M.set(file)
  local buffer = state.buffer(file.uri)
  if buffer then
    state.hunks[buffer] = #file.hunks > 0 and file or nil
    draw_at_a_pause(buffer)
  end
end

---@param moved { uri: string, places: { line: integer, count: integer }[] }
function M.move(moved)
  local buffer = state.buffer(moved.uri)
  if buffer and state.hunks[buffer] then
    for index, hunk in ipairs(state.hunks[buffer].hunks) do
      hunk.line, hunk.count = moved.places[index].line, moved.places[index].count
    end
    draw_at_a_pause(buffer)
  end
end

---Have a buffer's hunks now, for a key that may come before the server has sent them.
function M.fetch(buffer)
  local reply = not state.hunks[buffer] and server.request("house/hunks", { uris = { vim.uri_from_bufnr(buffer) } })
  vim.iter(reply and reply.files or {}):each(M.set)
end

---The server sends nothing about a buffer that is too large to be attached.
function M.refetch_unattached()
  for buffer in pairs(state.hunks) do
    local uri = vim.uri_from_bufnr(buffer)
    if #vim.lsp.get_clients({ bufnr = buffer, name = "house" }) == 0 then
      server.request("house/hunks", { uris = { uri } }, function(reply)
        M.set(reply.files[1] or { uri = uri, hunks = {} })
      end)
    end
  end
end

function M.setup(on)
  on({ "TextChanged", "TextChangedI", "TextChangedP" }, function(event)
    typed_at[event.buf] = vim.bo[event.buf].modified and vim.uv.now() or nil
  end)
  on({ "CursorMoved", "ModeChanged", "BufEnter" }, function(event)
    if drawn[event.buf] then
      label()
    end
  end)
  on("BufLeave", function(event)
    vim.api.nvim_buf_clear_namespace(event.buf, label_namespace, 0, -1)
  end)
  -- A reload leaves the marks on whatever text now has their line numbers.
  on({ "BufReadPost", "FileChangedShellPost" }, function(event)
    erase(event.buf)
    vim.schedule(function()
      draw(event.buf)
    end)
  end)
  on("BufUnload", function(event)
    state.hunks[event.buf] = nil
    erase(event.buf)
  end)
  on("User", function()
    for buffer, was in pairs(vim.tbl_extend("force", {}, drawn)) do
      if not state.hunks[buffer] or was.inline ~= config.options.inline then
        draw(buffer)
      end
    end
  end, "HouseUpdate")
  pages.watch(namespace, drawn, draw)
end

return M
