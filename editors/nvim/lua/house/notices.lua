-- Telling the person. A long :echo would stop their typing at a hit-enter prompt, so notices float in a corner.

local config = require("house.config")
local rows = require("house.rows")

local M = {}

local SHOWN_MS, MOST_SHOWN, MOST_ROWS, MOST_KEPT, WIDTH = 10000, 3, 6, 100, 60
local TONES = { warning = vim.log.levels.WARN, error = vim.log.levels.ERROR }
local BORDERS = { [vim.log.levels.WARN] = "DiagnosticWarn", [vim.log.levels.ERROR] = "DiagnosticError" }

local kept, shown, window = {}, {}, nil

local function draw()
  if window and vim.api.nvim_win_is_valid(window) then
    vim.api.nvim_win_close(window, true)
  end
  if #shown == 0 then
    return
  end
  local lines, level, width = {}, vim.log.levels.INFO, 10
  for index, notice in ipairs(shown) do
    local wrapped = rows.words(notice.text, math.min(WIDTH, vim.o.columns - 4))
    if #wrapped > MOST_ROWS then
      wrapped = vim.list_extend(vim.list_slice(wrapped, 1, MOST_ROWS - 1), { "… :House notices has the rest" })
    end
    vim.list_extend(lines, index > 1 and { "" } or {})
    for _, line in ipairs(wrapped) do
      table.insert(lines, " " .. line)
      width = math.max(width, vim.fn.strdisplaywidth(line) + 2)
    end
    level = math.max(level, notice.level)
  end
  local buffer = vim.api.nvim_create_buf(false, true)
  vim.bo[buffer].bufhidden = "wipe"
  vim.api.nvim_buf_set_lines(buffer, 0, -1, false, lines)
  window = vim.api.nvim_open_win(buffer, false, {
    relative = "editor",
    anchor = "NE",
    row = vim.fn.win_screenpos(1)[1] - (vim.w.house_diff and 0 or 1), -- under the tab line, and a diff's keys
    col = vim.o.columns,
    width = width,
    height = #lines,
    style = "minimal",
    border = "rounded",
    title = " house ",
    focusable = false,
    noautocmd = true,
  })
  local border = BORDERS[level] or shown[#shown].good and "DiagnosticOk" or "DiagnosticInfo"
  vim.wo[window].winhighlight = ("NormalFloat:Normal,FloatBorder:%s,FloatTitle:%s"):format(border, border)
  -- A new window inherits these from a diff.
  vim.wo[window].diff, vim.wo[window].scrollbind, vim.wo[window].cursorbind = false, false, false
end

local function keep(text)
  table.insert(kept, { ("%s  %s\n"):format(os.date("%H:%M:%S"), text) })
  kept = vim.list_slice(kept, math.max(1, #kept - MOST_KEPT + 1))
end

---Take down the notices that `gone` picks.
---@param gone fun(notice: table): boolean
function M.withdraw(gone)
  local before = #shown
  shown = vim.tbl_filter(function(notice)
    return not gone(notice)
  end, shown)
  if #shown < before then
    draw()
  end
end

---@param text string
---@param level? integer
---@param about? { id: string?, tone: string? } the question that it announces, and the server's tone
function M.show(text, level, about)
  about = about or {}
  level = level or TONES[about.tone] or vim.log.levels.INFO
  local notice = { text = text, level = level, question = about.id, good = about.tone == "good" }
  keep(text)
  if config.options.notify then
    return config.options.notify(text, notice.level, { title = "house" })
  end
  table.insert(shown, notice)
  shown = vim.list_slice(shown, math.max(1, #shown - MOST_SHOWN + 1))
  draw()
  vim.defer_fn(function()
    M.withdraw(function(other)
      return other == notice
    end)
  end, SHOWN_MS)
end

---One line under the statusline.
function M.echo(text)
  vim.cmd.redraw()
  vim.api.nvim_echo({ { rows.clip("house: " .. text, vim.v.echospace) } }, false, {})
end

---The same, in reply to a command, and kept whole for :House notices.
function M.reply(text)
  keep(text)
  M.echo(text)
end

function M.history()
  vim.api.nvim_echo(#kept > 0 and kept or { { "house: no notices yet." } }, false, {})
end

function M.setup(on)
  on({ "TabEnter", "VimResized" }, vim.schedule_wrap(draw))
end

return M
