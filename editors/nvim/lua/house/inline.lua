-- Keeping the questions drawn in the buffers that are on screen.

local config = require("house.config")
local marks = require("house.marks")
local state = require("house.state")

local M = {}

---@type table<integer, { hunks: table[], footers: table[] }> what belongs in each buffer
local wanted = {}
---@type table<integer, house.Page> the layout that each buffer was last drawn for
local drawn = {}

---The measures of the narrowest window that shows a buffer. A diff shows a change by itself, and gets no marks.
---@return house.Page?
local function page_of(buffer)
  local page
  for _, window in ipairs(vim.api.nvim_tabpage_list_wins(0)) do
    if vim.api.nvim_win_get_buf(window) == buffer and not vim.w[window].house_diff then
      local info = vim.fn.getwininfo(window)[1]
      local width = math.max(20, info.width - info.textoff)
      page = page and page.width <= width and page
        or { buffer = buffer, gutter = info.textoff, width = width, on_top = 0 }
    end
  end
  return page
end

local function draw(buffer)
  if not vim.api.nvim_buf_is_loaded(buffer) then
    return
  end
  vim.api.nvim_buf_clear_namespace(buffer, marks.namespace, 0, -1)
  local page = wanted[buffer] and page_of(buffer)
  drawn[buffer] = page
  if not page then
    return
  end
  for _, hunk in ipairs(wanted[buffer].hunks) do
    marks.hunk(page, unpack(hunk))
  end
  for _, subject in ipairs(wanted[buffer].footers) do
    marks.footer(page, subject)
  end
  -- Neovim doesn't scroll to the lines above the first, or below the last, by itself.
  for _, window in ipairs(vim.fn.win_findbuf(buffer)) do
    vim.api.nvim_win_call(window, function()
      if page.on_top > 0 and vim.fn.line("w0") == 1 then
        vim.fn.winrestview({ topfill = page.on_top })
      elseif #wanted[buffer].footers > 0 and vim.fn.line(".") == vim.fn.line("$") then
        local rows = vim.api.nvim_win_text_height(0, { start_row = vim.fn.line("w0") - 1 }).all
        vim.cmd(rows > vim.fn.winheight(0) and ("normal! %d\5"):format(rows - vim.fn.winheight(0)) or "")
      end
    end)
  end
end

local function collect()
  local found = {}
  local function add(uri, list, item)
    local buffer = vim.uri_to_bufnr(uri)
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
  update()
end

function M.setup(group)
  vim.api.nvim_create_autocmd("User", { group = group, pattern = "HouseUpdate", callback = update })
  vim.api.nvim_create_autocmd({ "BufReadPost", "BufWinEnter" }, {
    group = group,
    callback = vim.schedule_wrap(function(event)
      if wanted[event.buf] then
        draw(event.buf)
      end
    end),
  })
  -- No autocommand fires when the gutter widens, as it does for the first sign. Its width is known only after a redraw.
  local refit = vim.schedule_wrap(function(buffer)
    local now, was = page_of(buffer) or {}, drawn[buffer] or {}
    if wanted[buffer] and (now.width ~= was.width or now.gutter ~= was.gutter) then
      draw(buffer)
    end
  end)
  vim.api.nvim_set_decoration_provider(marks.namespace, {
    on_win = function(_, _, buffer)
      if wanted[buffer] then
        refit(buffer)
      end
      return false
    end,
  })
end

return M
