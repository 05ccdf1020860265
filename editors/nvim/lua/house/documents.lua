-- The server's read-only house: documents: timelines, outputs, and files before and after a change.

local invisible = require("house.invisible")
local pages = require("house.pages")
local server = require("house.server")
local state = require("house.state")

local M = {}

local namespace = vim.api.nvim_create_namespace("house.invisible")

---@param uri string
---@return string? kind session, output, or the side of a file
function M.kind(uri)
  return uri:match("^house://[^/]*/(%a+)/")
end

---Whether a house: document is a timeline or an output, and not the text of a file.
local function is_log(uri)
  return M.kind(uri) == "session" or M.kind(uri) == "output"
end

---@param buffer integer
---@param text string
local function fill(buffer, text)
  local lines = vim.split(text:gsub("\r\n?", "\n"):gsub("\n$", ""), "\n")
  local old = vim.api.nvim_buf_get_lines(buffer, 0, -1, false)
  local same = 0
  while same < #lines and lines[same + 1] == old[same + 1] do
    same = same + 1
  end
  vim.bo[buffer].modifiable = true
  vim.api.nvim_buf_set_lines(buffer, same, -1, false, vim.list_slice(lines, same + 1))
  vim.bo[buffer].modifiable = false
  vim.api.nvim_buf_clear_namespace(buffer, namespace, same, -1)
  invisible.spell(buffer, namespace, same, #lines - same)
end

local function read(event)
  local buffer, uri = event.buf, vim.api.nvim_buf_get_name(event.buf)
  local options = vim.bo[buffer]
  -- An agent wrote this text, so it sets no option.
  options.modeline = false
  options.buftype, options.swapfile, options.undolevels = "nofile", false, -1
  local document = server.request("house/document", { uri = uri })
  fill(buffer, document and document.text or "The house doesn't have this document.")
  if not is_log(uri) then
    options.filetype = vim.filetype.match({ buf = buffer, filename = vim.uri_decode(vim.fs.basename(uri)) }) or ""
  else
    options.filetype = M.kind(uri) == "session" and "houselog" or ""
    options.bufhidden = "unload"
    vim.keymap.set("n", "q", "<Cmd>quit<CR>", { buffer = buffer, desc = "house: close" })
    vim.keymap.set("n", "<CR>", "<Plug>(house-menu)", { buffer = buffer })
  end
  server.attach(buffer)
  vim.api.nvim_exec_autocmds("User", { pattern = "HouseUpdate", modeline = false })
end

---Fetch a document again. A window whose cursor is on the last line follows the end.
---@param uri string
function M.refresh(uri)
  server.request("house/document", { uri = uri }, function(document)
    local buffer = state.buffer(uri)
    if not buffer or vim.bo[buffer].modifiable then -- the person is editing it
      return
    end
    local following = vim.tbl_filter(function(window)
      return is_log(uri) and vim.api.nvim_win_get_cursor(window)[1] == vim.api.nvim_buf_line_count(buffer)
    end, vim.fn.win_findbuf(buffer))
    fill(buffer, document.text)
    for _, window in ipairs(following) do
      vim.api.nvim_win_set_cursor(window, { vim.api.nvim_buf_line_count(buffer), 0 })
    end
    vim.api.nvim_exec_autocmds("User", { pattern = "HouseUpdate", modeline = false })
  end)
end

---Go to a file, in a window meant for files, or to a timeline or an output, in a split below.
---@param uri string
---@param line? integer from 1; the last by default
function M.show(uri, line)
  local buffer = state.add_buffer(uri)
  local window = vim.fn.bufwinid(buffer)
  if window ~= -1 then
    vim.api.nvim_set_current_win(window)
    vim.cmd("normal! m'")
  elseif is_log(uri) then
    vim.cmd(("botright sbuffer %d | resize %d"):format(buffer, math.floor(vim.o.lines * 0.4)))
  else
    local windows = vim.list_extend({ vim.api.nvim_get_current_win() }, vim.api.nvim_tabpage_list_wins(0))
    local editing = vim.iter(windows):find(function(other)
      local shown = vim.api.nvim_win_get_buf(other)
      local name = vim.api.nvim_buf_get_name(shown)
      return (vim.bo[shown].buftype == "" or M.kind(name) ~= nil and not is_log(name)) and not vim.wo[other].winfixbuf
    end)
    vim.bo[buffer].buflisted = not M.kind(uri)
    vim.api.nvim_set_current_win(editing or 0)
    vim.cmd("normal! m'")
    vim.cmd((editing and "hide buffer " or "topleft sbuffer ") .. buffer)
  end
  vim.api.nvim_win_set_cursor(0, { math.min(line or math.huge, vim.api.nvim_buf_line_count(buffer)), 0 })
  vim.cmd(line and "normal! zvzz" or "normal! zb")
  pages.reveal_top(vim.api.nvim_get_current_buf())
end

function M.setup(on)
  on("BufReadCmd", read, "house://*", true)
end

return M
