-- Keeping the questions drawn in the buffers that are on screen.

local config = require("house.config")
local marks = require("house.marks")
local pages = require("house.pages")
local state = require("house.state")

local M = {}

local namespace = vim.api.nvim_create_namespace("house")
---@type table<integer, { hunks: table[], footers: table[] }> what belongs in each buffer
local wanted = {}
---@type table<integer, { page: house.Page? }> the layout that each buffer was last drawn for
local drawn = {}

---Neovim doesn't scroll to the lines below the last by itself.
local function reveal_footer()
  if vim.fn.line(".") == vim.fn.line("$") then
    local rows = vim.api.nvim_win_text_height(0, { start_row = vim.fn.line("w0") - 1 }).all
    vim.cmd(rows > vim.fn.winheight(0) and ("normal! %d\5"):format(rows - vim.fn.winheight(0)) or "")
  end
end

local function draw(buffer)
  drawn[buffer] = nil
  if not vim.api.nvim_buf_is_loaded(buffer) then
    return
  end
  vim.api.nvim_buf_clear_namespace(buffer, namespace, 0, -1)
  local page = wanted[buffer] and pages.of(buffer, namespace)
  drawn[buffer] = wanted[buffer] and { page = page }
  if not page then
    return
  end
  for _, hunk in ipairs(wanted[buffer].hunks) do
    marks.hunk(page, unpack(hunk))
  end
  for _, subject in ipairs(wanted[buffer].footers) do
    marks.footer(page, subject)
  end
  pages.reveal_top(buffer)
  for _, window in ipairs(#wanted[buffer].footers > 0 and vim.fn.win_findbuf(buffer) or {}) do
    vim.api.nvim_win_call(window, reveal_footer)
  end
end

local function collect()
  local found = {}
  local function add(uri, list, item)
    local buffer = state.add_buffer(uri)
    found[buffer] = found[buffer] or { hunks = {}, footers = {} }
    table.insert(found[buffer][list], item)
  end
  for _, session in ipairs(state.status.sessions) do
    if vim.fn.bufloaded(session.uri) == 1 then
      add(session.uri, "footers", session)
    end
  end
  for _, question in ipairs(state.view.questions) do
    if #question.files == 0 then
      add(question.uri, "footers", question)
    end
    for _, file in ipairs(question.files) do
      if file.uri ~= file.fileUri then
        vim.b[vim.uri_to_bufnr(file.uri)].house_file = file.fileUri
      end
      for _, hunk in ipairs(config.options.inline and file.hunks or {}) do
        add(file.uri, "hunks", { question, file, hunk })
      end
    end
  end
  return found
end

local function update()
  local before = wanted
  wanted = collect()
  for buffer in pairs(vim.tbl_extend("keep", before, wanted)) do
    if #(wanted[buffer] or before[buffer]).footers > 0 or not vim.deep_equal(before[buffer], wanted[buffer]) then
      draw(buffer)
    end
  end
end

function M.toggle()
  config.options.inline = not config.options.inline
  state.changed()
end

function M.setup(on)
  on("User", update, "HouseUpdate")
  on(
    { "BufReadPost", "BufWinEnter" },
    vim.schedule_wrap(function(event)
      if wanted[event.buf] then
        draw(event.buf)
      end
    end)
  )
  pages.watch(namespace, drawn, draw)
end

return M
