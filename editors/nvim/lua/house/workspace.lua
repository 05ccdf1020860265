-- Starting the server with the workspace, and keeping it told of folders and buffers.

local executable = require("house.executable")
local handlers = require("house.handlers")
local notices = require("house.notices")
local server = require("house.server")

local M = {}

local USED_EVERY_MS = 30000
-- An attached buffer is sent whole at each change. A larger one still gets its questions, and its unsaved mark.
local MOST_ATTACHED_BYTES = 2 * 1024 * 1024

---@type table<string, boolean> each workspace folder, and whether the server has it
M.folders = {}
local tried, used = false, -math.huge

---@param folder string
---@return string?
local function marked_root(folder)
  local marker = vim.fs.find({ "house.toml", ".git" }, { path = folder, upward = true })[1]
  return marker and vim.fs.dirname(marker)
end

---@param buffer integer
---@return string?
local function file_of(buffer)
  local name = vim.api.nvim_buf_get_name(buffer)
  return vim.bo[buffer].buftype == "" and name ~= "" and not name:find("^%a[%w+.-]+://") and name or nil
end

---The workspace folder of the current file, else of the working directory.
---@return string
function M.root()
  local file, cwd = file_of(0), vim.fn.getcwd()
  return file and marked_root(vim.fs.dirname(file)) or marked_root(cwd) or cwd
end

local function announce()
  for folder, known in pairs(M.folders) do
    local event = { added = { { uri = vim.uri_from_fname(folder), name = folder } }, removed = {} }
    M.folders[folder] = known or server.notify("workspace/didChangeWorkspaceFolders", { event = event }) or false
  end
end

---@param root string
local function serve(root)
  M.folders[root] = M.folders[root] or false
  if tried then
    return announce()
  end
  tried = true
  local path, problem = executable.find(root)
  if not path then
    return notices.show(problem, vim.log.levels.ERROR)
  end
  M.folders[root] = true
  server.start(path, root, handlers.all(M.restart), announce)
end

---@param buffer integer
local function attach(buffer)
  local file = vim.api.nvim_buf_is_loaded(buffer) and file_of(buffer)
  if vim.api.nvim_buf_is_loaded(buffer) and vim.startswith(vim.api.nvim_buf_get_name(buffer), "house://") then
    server.attach(buffer) -- to a restarted server
  end
  if not file then
    return
  end
  local root = marked_root(vim.fs.dirname(file))
  if root then
    serve(root)
  end
  local inside = vim.iter(M.folders):any(function(folder)
    return vim.fs.relpath(folder, file) ~= nil
  end)
  if inside and vim.fn.getfsize(file) <= MOST_ATTACHED_BYTES then
    server.attach(buffer)
  end
end

local function enter()
  local cwd = vim.fn.getcwd()
  local root = marked_root(cwd)
  -- People start Neovim in these without meaning them as a workspace, and the server would watch all of it.
  if root or not (cwd == vim.uv.os_homedir() or cwd == "/") then
    serve(root or cwd)
  end
  vim.iter(vim.api.nvim_list_bufs()):each(attach)
end

local function note_use()
  if vim.uv.now() - used > USED_EVERY_MS and server.notify("house/used", vim.empty_dict()) then
    used = vim.uv.now()
  end
end

function M.restart()
  server.stop()
  M.folders, tried = {}, false
  serve(M.root())
  enter()
end

function M.setup(on)
  on({ "VimEnter", "DirChanged" }, vim.schedule_wrap(enter))
  on(
    { "BufReadPost", "BufNewFile", "BufFilePost", "BufWritePost" },
    vim.schedule_wrap(function(event)
      attach(event.buf)
    end)
  )
  on({ "CursorMoved", "CursorMovedI", "FocusGained" }, vim.schedule_wrap(note_use))
  -- LspNotify covers a buffer that is changed while it isn't the current one.
  on(
    { "TextChanged", "TextChangedI", "TextChangedP", "BufWritePost", "BufUnload", "BufFilePost", "LspNotify" },
    vim.schedule_wrap(server.report_unsaved)
  )
  on("OptionSet", server.report_unsaved, "modified")
  if vim.v.vim_did_enter == 1 then
    enter()
  end
end

return M
