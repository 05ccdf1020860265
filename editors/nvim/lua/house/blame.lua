-- Who wrote the cursor's line, at the end of that line. The hover, which the server makes, has the rest.

local actions = require("house.actions")
local config = require("house.config")
local gutter = require("house.gutter")
local notices = require("house.notices")
local rows = require("house.rows")
local server = require("house.server")

local M = {}

-- A cursor that is passing through asks nothing of the server.
local PAUSE_MS = 250
local GAP, LEAST_ROOM = "   ", 12

local namespace = vim.api.nvim_create_namespace("house.blame")
local timer = assert(vim.uv.new_timer())
local drawn ---@type { buffer: integer, place: string }?

---All that decides whether an answer is still about what is under the cursor.
local function place()
  return ("%d %d %d %s"):format(vim.fn.bufnr(), vim.b.changedtick, vim.fn.line("."), vim.fn.mode())
end

local function line_here()
  return { uri = vim.uri_from_bufnr(0), line = vim.fn.line(".") - 1 }
end

local function erase()
  if drawn and vim.api.nvim_buf_is_valid(drawn.buffer) then
    vim.api.nvim_buf_clear_namespace(drawn.buffer, namespace, 0, -1)
  end
  drawn = nil
end

---@param text string
local function write(text)
  local window = vim.fn.getwininfo(vim.api.nvim_get_current_win())[1]
  local room = window.width - window.textoff - vim.fn.virtcol("$") - #GAP
  if room >= LEAST_ROOM then
    local mark = { virt_text = { { GAP .. rows.clip(text, room), "HouseBlame" } }, hl_mode = "combine" }
    vim.api.nvim_buf_set_extmark(0, namespace, vim.fn.line(".") - 1, 0, mark)
    drawn = { buffer = vim.fn.bufnr(), place = place() }
  end
end

local function draw()
  local client = server.client()
  local is_wanted = config.options.blame and vim.bo.buftype == "" and vim.fn.mode() == "n"
  if not (is_wanted and client and vim.lsp.buf_is_attached(0, client.id)) or gutter.has_label() then
    return erase()
  end
  local asked_at = place()
  client:request("house/blame" --[[@as any]], line_here(), function(_, blame)
    if asked_at == place() then
      erase()
      return server.without_nulls(blame) and config.options.blame and write(blame.text)
    end
  end, 0)
end

---What was drawn for another line or another text goes at once.
local function draw_at_a_pause()
  if drawn and (drawn.place ~= place() or not config.options.blame) then
    erase()
  end
  if config.options.blame then
    timer:start(PAUSE_MS, 0, vim.schedule_wrap(draw))
  end
end

function M.toggle()
  config.options.blame = not config.options.blame
  draw_at_a_pause()
  notices.echo(
    config.options.blame and "an agent's line now says who wrote it." or "lines no longer say who wrote them."
  )
end

---Open the diff of the prompt that wrote the cursor's line.
function M.show_prompt()
  if not server.required() then
    return
  end
  local blame = server.request("house/blame", line_here())
  local show = blame and actions.find(blame, { "showPrompt" })
  if show then
    actions.run(show)
  else
    notices.reply("no agent in this workspace is known to have written this line.")
  end
end

function M.setup(on)
  on({ "CursorMoved", "ModeChanged", "BufEnter", "TextChanged" }, draw_at_a_pause)
  on("User", draw_at_a_pause, "HouseUpdate")
end

return M
